#include "syntax/clang_messages.hh"

#include "syntax/misfits.hh"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/PrettyPrinter.h>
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

std::string replace_all(std::string text, const llvm::Regex& regex, const char* replacement) {
    while (regex.match(text)) text = regex.sub(replacement, text);
    return text;
}

std::vector<clang::QualType> types_in(const clang::Diagnostic& diagnostic) {
    std::vector<clang::QualType> types;
    for (unsigned i = 0; i < diagnostic.getNumArgs(); ++i) {
        if (diagnostic.getArgKind(i) != clang::DiagnosticsEngine::ak_qualtype) continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): Clang keeps each argument as an integer.
        auto* opaque = reinterpret_cast<void*>(diagnostic.getRawArg(i));
        if (opaque != nullptr) types.push_back(clang::QualType::getFromOpaquePtr(opaque));
    }
    return types;
}

int rank_of_container(const std::vector<clang::QualType>& types) {
    for (const clang::QualType type : types) {
        const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
        const Mark mark = record != nullptr ? mark_of(*record) : Mark();
        if (mark.name == "array" || mark.name == "image") return mark.detail.front() - '0';
    }
    return 0;
}

/// The argument that a note on a candidate is about, or else the first.
Span argument_of(const Tokens& tokens, int bracket, const std::string& note) {
    const std::string ordinal = first_match("([0-9]+)(st|nd|rd|th) argument", note);
    const std::size_t index = ordinal.empty() ? 0 : std::stoul(ordinal) - 1;
    if (!tokens[bracket].opens()) return {};
    const std::vector<Span> arguments = tokens.entries(bracket);
    return index < arguments.size() ? arguments[index] : Span();
}

/// Whether the second type is the first with one dimension.
bool wants_flat_array(const std::vector<std::string>& types) {
    return types.size() == 2 &&
           "Array" + first_match("^[A-Za-z]+[2-4]D(<.*)", types[0]) == types[1];
}

Span right_side_of(const Tokens& tokens, int equals) {
    int end = equals + 1;
    while (end < tokens.size() && !tokens[end].closes() && !tokens[end].is(";", ","))
        end = tokens.after(end);
    return {equals + 1, end};
}

} // namespace

std::string in_users_words(std::string text) {
    constexpr std::size_t longest = 2000; // Matching is slow, and only the start is ever printed.
    text.resize(std::min(text.size(), longest));
    static const std::pair<llvm::Regex, const char*> spellings[]{
        {llvm::Regex("; did you mean '[^']*__exact.*"), ""},
        {llvm::Regex("__(user|library|types|exact)::"), ""},
        {llvm::Regex("^static.assert.* requirement '[^']*__[^']*':? "), ""},
        {llvm::Regex("(namespace )?'__user'"), "the global namespace"},
        {llvm::Regex("unsigned (char|short|int|long)"), "u\\1"},
        {llvm::Regex("__wide<([a-z]+), 1>"), "\\1"},
        {llvm::Regex("__(vec|wide)<([a-z]+), ([0-9]+)>"), "\\2\\3"},
        {llvm::Regex("__same<([A-Za-z0-9]+)>"), "\\1"},
        {llvm::Regex("__literal"), "double"},
        {llvm::Regex("__fp16"), "half"},
        {llvm::Regex("'[^']*__[^']*' \\(aka ('[^']*')\\)"), "\\1"},
        {llvm::Regex("('[^']*') \\(aka \\1\\)"), "\\1"},
        {llvm::Regex("; did you mean '[^']*__.*"), ""},
    };
    for (const auto& [pattern, replacement] : spellings)
        text = replace_all(text, pattern, replacement);
    return text;
}

std::string in_users_words(clang::QualType type) {
    static const clang::PrintingPolicy policy = [] {
        clang::PrintingPolicy made{clang::LangOptions()};
        made.adjustForCPlusPlus();
        made.SplitTemplateClosers = false;
        return made;
    }();
    for (const clang::QualType form : {type, type.getCanonicalType()}) {
        std::string text = form.getAsString(policy);
        if (contains(text, "__") || contains(text, "unsigned")) text = in_users_words(text);
        const auto has = [&](const char* part) { return contains(text, part); };
        if (std::ranges::none_of(std::array{"__", "decltype", "lambda", "type-param", "<dep"}, has))
            return text;
    }
    return "auto";
}

int ClangMessages::token_at(clang::SourceLocation place) const {
    for (int i = 0; i < text->tokens.size(); ++i)
        if (reader->place_of(text->tokens[i].source) == place) return i;
    return -1;
}

Span ClangMessages::span_of(clang::SourceRange range) const {
    const Span span{token_at(range.getBegin()), token_at(range.getEnd()) + 1};
    return span.begin >= 0 && span.begin < span.end ? span : Span();
}

ClangMessages::Said ClangMessages::record(const clang::Diagnostic& diagnostic) const {
    Said said{diagnostic.getID(), false, diagnostic.getLocation()};
    llvm::SmallString<128> words;
    diagnostic.FormatDiagnostic(words);
    said.text = in_users_words(words.str().str());
    const std::vector<clang::QualType> types = types_in(diagnostic);
    said.rank = rank_of_container(types);
    for (const clang::QualType type : types)
        said.types.push_back(
            in_users_words(type.getNonReferenceType().getCanonicalType().getUnqualifiedType()));
    for (const clang::CharSourceRange& range : diagnostic.getRanges())
        said.ranges.push_back(range.getAsRange());
    if (map == nullptr) return said;
    said.where = map->location_of(said.place);
    for (const clang::FixItHint& hint : diagnostic.getFixItHints()) {
        const clang::CharSourceRange gap = hint.RemoveRange;
        if (hint.CodeToInsert == ";" && gap.isCharRange() && gap.getBegin() == gap.getEnd() &&
            gap.getBegin().isFileID())
            said.semicolon = map->location_of(gap.getBegin());
    }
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
    if (diagnostics.is_all_muted()) return;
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
    met_error_in_ours |= said.is_error && said.where.line == 0;
    if (matters && !is_repeated && !diagnostics.is_muted(where) && !diagnostics.is_full()) {
        const int refusals = diagnostics.refusals();
        if (report_in_our_words(said, where)) {
            if (diagnostics.refusals() > refusals) report_macro(said);
        } else {
            diagnostics.report(where, said.is_error ? Message::clang_error : Message::clang_warning,
                               said.text);
            offer_clangs_fix(said);
            report_macro(said);
            report_notes(where);
        }
    }
    pending.clear();
}

bool ClangMessages::report_directive(const Said& said) {
    const bool lacks_file = said.id == diag::err_pp_file_not_found;
    if (said.where.line == 0 || (!lacks_file && said.id != diag::err_pp_invalid_directive))
        return false;
    const SourceFile& file = diagnostics.files()[said.where.file];
    if (std::string start = foreign_directive(file.line(said.where.line)); !start.empty()) {
        needless_lines.emplace_back(said.where, std::move(start));
        return true;
    }
    const std::string name = first_match("'(bacon/[^']*)'", said.text);
    for (const std::string_view ours : public_library_files()) {
        if (name.empty() || llvm::StringRef(name).edit_distance(ours) > 2) continue;
        diagnostics.report(said.where, Message::clang_error,
                           fmt::format("{}; did you mean '{}'?", said.text, ours));
        offer_to_replace(diagnostics, {said.where.file, said.where.line, said.where.column + 1},
                         name, std::string(ours));
        return true;
    }
    return false;
}

void ClangMessages::report_needless_lines() {
    for (const auto& [where, start] : needless_lines) {
        diagnostics.report(where, Message::foreign_line, start);
        offer_to_remove_line(diagnostics, where);
    }
}

bool ClangMessages::report_undeclared(const Said& said, int token) {
    static const llvm::Regex undeclared(
        "undeclared|unknown type name|no template named|expected namespace|in capture list");
    const Tokens& tokens = text->tokens;
    if (!undeclared.match(said.text)) {
        // HLSL's `: SV_Target` and `[numthreads(8, 8, 1)]` fail before their names are reached.
        const Token& next = tokens[++token];
        if (!next.is_named("numthreads") &&
            !(tokens[token - 1].is(":") && is_foreign_name(next.text)))
            return false;
    } else if (const auto name = missing_name(*text, token)) {
        if (std::ranges::count(missing, name->name, &MissingName::name) == 0)
            missing.push_back(*name);
        return true;
    }
    return report_foreign_name(*text, token);
}

bool ClangMessages::report_bad_call(const Said& said, Location where, int token) {
    const Tokens& tokens = text->tokens;
    const bool is_no_function =
        said.id == diag::err_typecheck_call_not_function ||
        (said.id == diag::err_ovl_no_oper && contains(said.text, "call operator"));
    if (!is_no_function && said.id != diag::err_ovl_no_viable_function_in_call &&
        said.id != diag::err_ovl_no_viable_member_function_in_call)
        return false;
    const int callee = tokens[token].is("(") ? token - 1 : token;
    const std::string_view name = tokens[callee].text;
    const bool is_member = tokens[callee - 1].is(".", "->");
    for (const Said& note : llvm::drop_begin(pending)) {
        const Span argument = argument_of(tokens, callee + 1, note.text);
        const bool is_unbound = note.id == diag::note_ovl_candidate_bad_cvr ||
                                note.id == diag::note_ovl_candidate_bad_value_category;
        if (is_unbound &&
            report_swizzle_by_reference(*text, where, argument, is_member ? -1 : callee))
            return true;
        // A note on a template does not say which argument it means, but ours take arrays first.
        const bool is_first = note.where.line == 0 || tokens[argument.end].is(")");
        if (argument.end > 0 &&
            (wants_flat_array(note.types) ||
             (is_first &&
              !first_match("match 'Array.* against '(Array|Image)[2-4]D", note.text).empty()))) {
            report_array_not_flat(*text, where, argument, callee);
            return true;
        }
    }
    const bool is_hidden = !is_member && text->rewritten.vocabulary.functions.contains(name) &&
                           (is_no_function || text->rewritten.hiding_functions.contains(name));
    if (!is_hidden) return (is_no_function || !is_member) && report_foreign_call(*text, callee);
    diagnostics.report(where, Message::call_of_hidden, said.text, name);
    report_notes(where);
    return true;
}

bool ClangMessages::report_bad_conversion(const Said& said, Location where, int token) {
    const Tokens& tokens = text->tokens;
    const auto report = [&](const std::string& from, const std::string& to, Span value,
                            Span whole) {
        return report_vector_conversion(*text, where, {from, to, value, whole});
    };
    if (said.types.size() == 2 && !said.ranges.empty()) {
        const Span value = span_of(said.ranges.back());
        switch (said.id) {
        case diag::err_ovl_no_viable_conversion_in_cast:
        case diag::err_ovl_no_conversion_in_cast:
            return report(said.types[0], said.types[1], value, span_of(said.ranges.front()));
        case diag::err_typecheck_nonviable_condition:
            return report(said.types[0], said.types[1], value, value);
        case diag::err_typecheck_convert_incompatible:
            return report(said.types[1], said.types[0], value, value);
        case diag::err_lvalue_reference_bind_to_temporary:
            return report_swizzle_by_reference(*text, where, value, -1);
        default: break;
        }
    }
    // `swap` takes a swizzle as a constant, and fails only when it assigns to it.
    for (const Said& note : llvm::drop_begin(pending)) {
        const int callee = said.where.line == 0 && note.where.line > 0 ? token_at(note.place) : -1;
        if (!tokens[callee].is_named("swap") || !tokens[callee + 1].is("(")) continue;
        for (const Span argument : tokens.entries(callee + 1))
            if (report_swizzle_by_reference(*text, where, argument, -1)) return true;
    }
    const auto note = std::ranges::find(pending, diag::note_ovl_candidate_bad_conv, &Said::id);
    if (note == pending.end() || note->types.size() < 2) return false;
    const bool has_one_meaning =
        pending.size() == 2 || (contains(note->text, "the implicit") && tokens[token + 1].opens() &&
                                tokens.entries(token + 1).size() == 1);
    const Span value = tokens[token].is("=") ? right_side_of(tokens, token)
                       : has_one_meaning     ? argument_of(tokens, token + 1, note->text)
                                             : Span();
    return report(note->types[0], note->types[1], value, value);
}

void ClangMessages::offer_clangs_fix(const Said& said) {
    if (said.semicolon.line > 0)
        diagnostics.offer({"Add ';'", {{said.semicolon, said.semicolon, ";"}}});
    const std::string meant = first_match("; did you mean '([^']*)'", said.text);
    if (!meant.empty())
        offer_to_replace(diagnostics, said.where, first_match("'([^']*)'", said.text), meant);
}

bool ClangMessages::report_in_our_words(const Said& said, Location where) {
    const auto say = [&](Message message, const auto&... arguments) {
        diagnostics.report(where, message, arguments...);
        return true;
    };
    const std::string name = first_match("'([^']*)'", said.text);
    const std::string last_name = first_match("'([^']*)'[^']*$", said.text);
    if (text == nullptr) return report_directive(said);
    if (!said.is_error) return false;
    if (step_exits.contains(said.place)) return say(Message::step_returns);
    if (said.id == diag::err_ovl_no_viable_member_function_in_call && name == "slice" &&
        pending.size() > 1 && pending[1].where.line == 0)
        return say(Message::slice_arguments);
    const int token = token_at(said.place);
    if (token >= 0 && (report_undeclared(said, token) || report_bad_call(said, where, token))) {
        explained_lines.emplace(where.file, where.line);
        return true;
    }
    if (explained_lines.contains({where.file, where.line})) return true;
    const bool is_of_member = text->tokens[token - 1].is(".");
    const bool is_of_vector =
        said.id == diag::err_no_member && !first_match("([2-4])$", last_name).empty();
    if ((!is_of_member || is_of_vector) && report_foreign_spelling(*text, token)) return true;
    if (report_bad_conversion(said, where, token)) return true;
    const bool is_at_bracket = text->tokens[token].is("[");
    if (said.id == diag::err_ovl_no_viable_subscript && said.rank > 0 && is_at_bracket) {
        const int given = static_cast<int>(text->tokens.entries(token).size());
        if (given == said.rank) return say(Message::index_type, said.subject);
        say(Message::wrong_rank, said.subject, counted(said.rank, "dimension", "dimensions"),
            counted(given, "index", "indices"));
        offer_to_join_indices(*text, token, said.rank);
        return true;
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
        name.find_first_of("[*") != std::string::npos) {
        say(Message::c_array_indices);
        if (is_at_bracket) offer_to_part_indices(*text, token);
        return true;
    }
    if (said.id == diag::err_ovl_no_viable_function_in_call && pending.size() > 1 &&
        pending[1].where.line == 0 && name.starts_with("atom"))
        return say(Message::atomic_operands, name);
    if (said.id == diag::err_cannot_find_suitable_accessor)
        return say(Message::swizzle_repeats, last_name);
    if (contains(said.text, "'__put_")) return say(Message::const_swizzle);
    if (contains(said.text, "'__braces'")) return say(Message::list_of_mixed_types);
    if (said.id == diag::err_undeclared_var_use && name.starts_with('$'))
        return say(Message::unknown_dollar_variable, name);
    if (said.id == diag::err_ovl_no_viable_function_in_call && pending.size() > 1 &&
        pending[1].where.line == 0) {
        // Only the note on our candidate lists the types: "[with A = int, B = float2]".
        const std::string types = first_match("not satisfied \\[with (.*)\\]", pending[1].text);
        const std::string list = replace_all(types, llvm::Regex("^([^<]*)= <(.*)>$"), "\\1= \\2");
        if (!types.empty() && !contains(types, "__"))
            return say(Message::bad_arguments, name,
                       replace_all(list, llvm::Regex("[A-Za-z]+ = "), ""));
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
