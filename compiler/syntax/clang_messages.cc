#include "syntax/clang_messages.hh"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

namespace bacon::syntax {
namespace {

namespace diag = clang::diag;

constexpr int most_notes = 3;

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string first_match(const char* pattern, const std::string& text) {
    llvm::SmallVector<llvm::StringRef> groups;
    return llvm::Regex(pattern).match(text, &groups) ? groups[1].str() : "";
}

std::string replace_all(std::string text, const char* pattern, const char* replacement) {
    const llvm::Regex regex(pattern);
    while (regex.match(text)) text = regex.sub(replacement, text);
    return text;
}

int rank_of_container(const clang::Diagnostic& diagnostic) {
    for (unsigned i = 0; i < diagnostic.getNumArgs(); ++i) {
        if (diagnostic.getArgKind(i) != clang::DiagnosticsEngine::ak_qualtype) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): Clang keeps each argument as an integer.
        auto* opaque = reinterpret_cast<void*>(diagnostic.getRawArg(i));
        const clang::CXXRecordDecl* record = clang::QualType::getFromOpaquePtr(opaque)
                                                 ->getBaseElementTypeUnsafe()
                                                 ->getAsCXXRecordDecl();
        const Mark mark = record != nullptr ? mark_of(*record) : Mark();
        if (mark.name == "array" || mark.name == "image") return mark.detail.front() - '0';
    }
    return 0;
}

bool is_vector(const std::string& type) {
    return llvm::Regex("(char|short|int|long|float|double)[0-9]+$").match(type);
}

} // namespace

std::string in_users_words(std::string text) {
    constexpr std::size_t longest = 2000; // Matching is slow, and only the start is ever printed.
    text.resize(std::min(text.size(), longest));
    static constexpr std::pair<const char*, const char*> spellings[]{
        {"; did you mean '[^']*__exact.*", ""},
        {"__(user|library|types|exact)::", ""},
        {"^static.assert.* requirement '[^']*__[^']*':? ", ""},
        {"(namespace )?'__user'", "the global namespace"},
        {"unsigned (char|short|int|long)", "u\\1"},
        {"__wide<([a-z]+), 1>", "\\1"},
        {"__(vec|wide)<([a-z]+), ([0-9]+)>", "\\2\\3"},
        {"__literal", "double"},
        {"__fp16", "half"},
        {"'[^']*__[^']*' \\(aka ('[^']*')\\)", "\\1"},
        {"('[^']*') \\(aka \\1\\)", "\\1"},
        {"; did you mean '[^']*__.*", ""},
    };
    for (const auto& [pattern, replacement] : spellings)
        text = replace_all(text, pattern, replacement);
    return text;
}

ClangMessages::Said ClangMessages::record(const clang::Diagnostic& diagnostic) const {
    Said said{diagnostic.getID(), false, diagnostic.getLocation()};
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    said.text = in_users_words(text.str().str());
    said.rank = rank_of_container(diagnostic);
    if (map == nullptr) return said;
    said.where = map->location_of(said.place);
    if (said.rank > 0 && diagnostic.getNumRanges() > 0) {
        const clang::SourceRange range = diagnostic.getRange(0).getAsRange();
        const clang::SourceManager& manager = map->manager;
        const auto spelled = clang::CharSourceRange::getTokenRange(
            manager.getSpellingLoc(range.getBegin()), manager.getSpellingLoc(range.getEnd()));
        said.subject = clang::Lexer::getSourceText(spelled, manager, clang::LangOptions());
    }
    return said;
}

void ClangMessages::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                     const clang::Diagnostic& diagnostic) {
    if (level != clang::DiagnosticsEngine::Note)
        flush();
    else if (pending.empty())
        return;
    if (diagnostic.getID() == diag::warn_pp_undef_identifier)
        return reader->check_name_in_condition(*diagnostic.getArgIdentifier(0),
                                               diagnostic.getLocation());
    // Clang's own cap only stops its work; ours has the message.
    if (diagnostic.getID() == diag::fatal_too_many_errors) return;
    // The rewriting has refused these.
    if (diagnostic.getID() == diag::err_exceptions_disabled) return;
    // Primitives have no bodies, whatever types they are given.
    if (diagnostic.getID() == diag::err_undefined_internal_type &&
        map->origin_of(diagnostic.getLocation()) == Origin::prelude)
        return;
    pending.push_back(record(diagnostic));
    met_ambiguity |= contains(pending.back().text, "ambiguous");

    // To Clang these are warnings, since it would give up on a kernel that drew an error.
    const std::string_view group =
        diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID());
    const bool is_about_return = group.starts_with("return-") || group == "address-of-temporary";
    pending.back().is_error = level >= clang::DiagnosticsEngine::Error || is_about_return;
    if (is_about_return && kernel_exits.contains(diagnostic.getLocation())) pending.clear();
}

void ClangMessages::flush() {
    if (pending.empty()) return;
    const Said& said = pending.front();
    // Inside our templates, the place to blame is where the user's code asked for one.
    Location where = said.where;
    for (const Said& note : pending)
        if (where.line == 0 && contains(note.text, "here")) where = note.where;
    // Clang says only once how it came into a template, so a second error there has no place.
    const bool matters =
        said.is_error ? where.line > 0 || !diagnostics.has_errors() : said.where.line > 0;
    // A missing setter draws a second error, which is the better one.
    const bool is_repeated = said.id == diag::err_no_member && contains(said.text, "'__put_");
    if (matters && !is_repeated) {
        const bool is_reworded = report_in_our_words(said, where);
        if (!is_reworded)
            diagnostics.report(where, said.is_error ? Message::clang_error : Message::clang_warning,
                               said.text);
        report_macro(said);
        if (!is_reworded) report_notes(where);
    }
    pending.clear();
}

bool ClangMessages::report_in_our_words(const Said& said, Location where) {
    const auto say = [&](Message message, const auto&... arguments) {
        diagnostics.report(where, message, arguments...);
        return true;
    };
    const std::string name = first_match("'([^']*)'", said.text);
    const std::string last_name = first_match("'([^']*)'[^']*$", said.text);
    if (step_exits.contains(said.place)) return say(Message::step_returns);
    if (contains(said.text, "undeclared") &&
        !first_match("^(sum|reduce|(exclusive_)?scan|sorted|argsort)$", name).empty())
        return say(Message::algorithm_not_included, name);
    if (said.id == diag::err_ovl_no_viable_subscript && said.rank > 0) {
        const int given = count_entries(said.place);
        if (given == said.rank) return say(Message::index_type, said.subject);
        return say(Message::wrong_rank, said.subject, counted(said.rank, "dimension", "dimensions"),
                   counted(given, "index", "indices"));
    }
    if (said.id == diag::err_ovl_no_viable_function_in_init && said.rank > 0) {
        const bool has_extents = std::ranges::any_of(pending, [](const Said& note) {
            return contains(note.text, "constraints not satisfied");
        });
        return say(has_extents ? Message::extent_type : Message::container_without_extents);
    }
    if (said.id == diag::err_typecheck_assign_const && contains(said.text, "'operator[]<"))
        return say(Message::const_element);
    if (said.id == diag::err_ovl_no_oper && contains(said.text, "subscript") &&
        name.find_first_of("[*") != std::string::npos)
        return say(Message::c_array_indices);
    if (said.id == diag::err_ovl_no_viable_function_in_call && pending.size() > 1 &&
        pending[1].where.line == 0 && name.starts_with("atom"))
        return say(Message::atomic_operands, name);
    if (said.id == diag::err_ovl_no_viable_conversion_in_cast && is_vector(name) &&
        is_vector(last_name))
        return say(Message::vector_cast, last_name);
    if (said.id == diag::err_cannot_find_suitable_accessor)
        return say(Message::swizzle_repeats, last_name);
    if (contains(said.text, "'__put_")) return say(Message::const_swizzle);
    if (contains(said.text, "'__braces'")) return say(Message::list_of_mixed_types);
    if (said.id == diag::err_undeclared_var_use && name.starts_with('$'))
        return say(Message::unknown_dollar_variable, name);
    if (contains(said.text, "undeclared") &&
        !first_match("^get_(work_dim|num_groups|(global|local|group)_(id|size))$", name).empty())
        return say(Message::work_item_function, name);
    if (said.id == diag::err_ovl_no_viable_function_in_call && pending.size() > 1 &&
        pending[1].where.line == 0) {
        // Only the note on our candidate lists the types: "[with A = int, B = float2]".
        const std::string types = first_match("not satisfied \\[with (.*)\\]", pending[1].text);
        const std::string list = replace_all(types, "^([^<]*)= <(.*)>$", "\\1= \\2");
        if (!types.empty() && !contains(types, "__"))
            return say(Message::bad_arguments, name, replace_all(list, "[A-Za-z]+ = ", ""));
    }
    return false;
}

void ClangMessages::report_macro(const Said& said) {
    if (said.where.line == 0 || !map->manager.isMacroBodyExpansion(said.place)) return;
    const Location definition = map->location_of(map->manager.getSpellingLoc(said.place));
    if (definition.line > 0) diagnostics.report(definition, Message::in_macro);
}

void ClangMessages::report_notes(Location where) {
    const Said& said = pending.front();
    int count = 0;
    for (const Said& note : llvm::drop_begin(pending)) {
        // Why one of our functions does not fit is worth knowing, though its source is not.
        const bool explains = said.text.starts_with("no matching") &&
                              note.text.starts_with("candidate function") &&
                              contains(note.text, "not viable");
        const bool is_new_place =
            note.where.line > 0 && (said.where.line > 0 || note.where != where);
        if (contains(note.text, "__") || contains(note.text, "(the implicit ")) continue;
        if ((is_new_place || explains) && ++count <= most_notes)
            diagnostics.report(is_new_place ? note.where : where, Message::clang_note, note.text);
    }
}

} // namespace bacon::syntax
