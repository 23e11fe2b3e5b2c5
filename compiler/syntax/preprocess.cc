#include "syntax/preprocess.hh"

#include "syntax/expansion_cost.hh"
#include "syntax/fixes.hh"
#include "syntax/limits.hh"
#include "syntax/prelude.hh"
#include "syntax/watchdog.hh"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace bacon::syntax {
namespace {

constexpr std::string_view prelude_folder = "/<bacon>/prelude";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The main file is one of these after each of the three parts, which are entered as its includes.
constexpr const char* separators = "; ; ;";

clang::tok::TokenKind punctuator(std::string_view text) {
    static const std::map<std::string_view, clang::tok::TokenKind> kinds{
#define PUNCTUATOR(name, spelling) {spelling, clang::tok::name},
#include <clang/Basic/TokenKinds.def>
    };
    return kinds.at(text);
}

/// Takes the pragmas that the preprocessor itself does not know.
class OtherPragmas : public clang::PragmaHandler {
  public:
    OtherPragmas(const SourceMap& map, Diagnostics& diagnostics)
        : map(map), diagnostics(diagnostics) {}

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                      clang::Token& word) override {
        if (word.is(clang::tok::eod)) return;
        std::string name = preprocessor.getSpelling(word);
        if (name == "OPENCL" || name == "STDC") {
            preprocessor.LexUnexpandedToken(word);
            name += " " + preprocessor.getSpelling(word);
        }
        // The passes choose what to unroll, and what a kernel uses is enabled for it.
        if (name == "unroll" || name == "nounroll" || name == "OPENCL EXTENSION") return;
        diagnostics.report(map.location_of(introducer.Loc), Message::ignored_pragma, name);
    }

  private:
    const SourceMap& map;
    Diagnostics& diagnostics;
};

class WatchedDisk : public llvm::vfs::ProxyFileSystem {
  public:
    explicit WatchedDisk(PathsTried& tried)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), tried(tried) {}

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
        return noted(path, ProxyFileSystem::status(path));
    }
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
    openFileForRead(const llvm::Twine& path) override {
        return noted(path, ProxyFileSystem::openFileForRead(path));
    }

  private:
    template <class T>
    llvm::ErrorOr<T> noted(const llvm::Twine& path, llvm::ErrorOr<T> found) {
        tried[path.str()] = static_cast<bool>(found);
        return found;
    }

    PathsTried& tried;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(const UnsavedFiles& unsaved,
                                                                 PathsTried& tried) {
    auto in_memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    UnsavedFiles files = unsaved;
    for (const auto& [path, text] : embedded_files()) {
        const bool in_library = path.starts_with("bacon/");
        const auto name = fmt::format("{}/{}", in_library ? library_folder : prelude_folder, path);
        // To the user's own file a library file is empty: it is read later, without their macros.
        std::string& guarded = files.try_emplace(name, text).first->second;
        guarded = fmt::format("{}{}\n#endif\n", embedded_guard, guarded);
    }
    for (const auto& [path, text] : files)
        in_memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
    auto all = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
        llvm::makeIntrusiveRefCnt<WatchedDisk>(tried));
    all->pushOverlay(in_memory);
    return all;
}

Location SourceMap::location_of(clang::SourceLocation place) const {
    if (place.isInvalid()) return {};
    const auto [id, offset] = manager.getDecomposedLoc(manager.getFileLoc(place));
    const auto file = files.find(id);
    if (file == files.end() || file->second.origin == Origin::library) return {};
    const int line = static_cast<int>(manager.getLineNumber(id, offset));
    // On a last line with no line break, Clang's own way to the column reads back to its start.
    const int column =
        static_cast<int>(offset - manager.getFileOffset(manager.translateLineCol(id, line, 1))) + 1;
    return {file->second.number, line, column - (line == 1 ? file->second.mark_bytes : 0)};
}

Origin SourceMap::origin_of(clang::SourceLocation place) const {
    const auto file = files.find(manager.getFileID(manager.getExpansionLoc(place)));
    return file == files.end() ? Origin::prelude : file->second.origin;
}

/// Notes each file that is entered, and holds the preprocessor to the limits.
class Reader::Watcher : public clang::PPCallbacks {
  public:
    Watcher(clang::Preprocessor& preprocessor, SourceMap& map, Diagnostics& diagnostics,
            Watchdog& watchdog)
        : preprocessor(preprocessor), map(map), diagnostics(diagnostics), watchdog(watchdog) {}

    void FileChanged(clang::SourceLocation place, FileChangeReason reason,
                     clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*left*/) override {
        if (reason != EnterFile) return;
        const clang::FileID id = map.manager.getFileID(place);
        if (const auto entry = map.manager.getFileEntryRefForID(id)) enter(id, entry->getName());
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro,
                      clang::SourceRange /*range*/, const clang::MacroArgs* arguments) override {
        if (name.getLocation().isFileID()) watchdog.reach(map.location_of(name.getLocation()));
        spend(name);
        const std::size_t steps = steps_to_expand(*macro.getMacroInfo(), arguments, preprocessor);
        check_steps(steps_expanding += steps, name.getLocation());
    }

    void spend(const clang::Token& token) {
        check_steps(steps_reading += steps_to_read(token), token.getLocation());
    }

    /// Clang evaluates the condition of an `#if` by recursion.
    void measure_condition(const clang::Token& token, bool is_in_one) {
        condition_tokens = is_in_one && token.isNot(clang::tok::eod) ? condition_tokens + 1 : 0;
        if (condition_tokens > limits::statement_tokens)
            stop(token.getLocation(), Message::statement_too_long, limits::statement_tokens);
    }

    template <class Argument>
    [[noreturn]] void stop(clang::SourceLocation place, Message message, const Argument& argument) {
        diagnostics.report(map.location_of(place), message, argument);
        throw OverLimit();
    }

    std::set<std::string> library_files; ///< Those that the user asked for.

  private:
    void check_steps(std::size_t steps, clang::SourceLocation place) {
        if (steps > limits::expansion_work ||
            map.manager.getNextLocalOffset() > limits::numbered_bytes)
            stop(place, Message::too_much_expansion, limits::expansion_work);
    }

    void enter(clang::FileID id, std::string_view name) {
        if (name.starts_with(prelude_folder)) return;
        if (name.starts_with(library_folder)) {
            library_files.emplace(name.substr(library_folder.size() + 1));
            map.files[id].origin = Origin::library;
            return;
        }
        std::string_view text = map.manager.getBufferData(id);
        if (name.starts_with("./") && !numbers.empty()) name.remove_prefix(2);
        check(id, name, text);
        const int mark_bytes = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
        text.remove_prefix(mark_bytes);
        const auto [known, is_new] = numbers.try_emplace(map.manager.getFileEntryForID(id));
        if (is_new) {
            const auto paused = watchdog.pause();
            known->second = diagnostics.add_file({std::string(name), std::string(text),
                                                  map.location_of(map.manager.getIncludeLoc(id))});
        }
        const bool is_main = is_new && numbers.size() == 1;
        map.files[id] = {is_main ? Origin::main_file : Origin::included_file, known->second,
                         mark_bytes};
    }

    void check(clang::FileID id, std::string_view name, std::string_view text) {
        const clang::SourceLocation include = map.manager.getIncludeLoc(id);
        constexpr std::size_t steps_per_entry = 32; // Even an empty file takes time.
        check_steps(steps_reading += steps_per_entry, include);
        bytes += text.size();
        if (bytes > limits::source_bytes)
            stop(include, Message::source_too_large, limits::source_bytes >> 20);
        if (text.find('\0') != std::string_view::npos) stop(include, Message::not_text, name);
        int depth = -1; // The user's own file is entered as an include too.
        for (auto place = include; place.isValid(); ++depth)
            place = map.manager.getIncludeLoc(map.manager.getFileID(place));
        if (depth > limits::include_depth)
            stop(include, Message::includes_too_deep, limits::include_depth);
    }

    clang::Preprocessor& preprocessor;
    SourceMap& map;
    Diagnostics& diagnostics;
    Watchdog& watchdog;
    std::map<const clang::FileEntry*, int> numbers;
    std::size_t bytes = 0;
    // Each has the whole limit, since most tokens that are made are then read.
    std::size_t steps_reading = 0;
    std::size_t steps_expanding = 0;
    int condition_tokens = 0;
};

Reader::Reader(clang::Preprocessor& preprocessor, SourceMap& map, Diagnostics& diagnostics,
               Watchdog& watchdog)
    : preprocessor(preprocessor), map(map), diagnostics(diagnostics),
      names_apart(std::make_unique<clang::IdentifierTable>()) {
    auto owned = std::make_unique<Watcher>(preprocessor, map, diagnostics, watchdog);
    watcher = owned.get();
    preprocessor.addPPCallbacks(std::move(owned));
    preprocessor.AddPragmaHandler(new OtherPragmas(map, diagnostics)); // It takes ownership.
}

Reader::~Reader() = default;

std::optional<Sources> Reader::read(const std::string& path, const Options& options,
                                    Conversions conversions) {
    auto entry = preprocessor.getFileManager().getFileRef(path, /*OpenFile=*/true);
    if (!entry) {
        diagnostics.report({}, Message::unreadable_source, path, toString(entry.takeError()));
        return std::nullopt;
    }
    predefine();
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([this](const clang::Token& seen) {
        watcher->spend(seen);
        watcher->measure_condition(seen, preprocessor.isParsingIfOrElifDirective());
    });

    // Clang takes it that a file which includes others has been looked up as a header.
    preprocessor.getHeaderSearchInfo().getFileInfo(*entry);
    clang::SourceManager& manager = preprocessor.getSourceManager();
    Sources sources;
    const clang::SourceLocation start = manager.getLocForStartOfFile(manager.getMainFileID());
    sources.user = read_file(manager.createFileID(*entry, start, clang::SrcMgr::C_User));
    if (diagnostics.is_full() || has_passed_end) return std::nullopt;
    preprocessor.setTokenWatcher(nullptr);

    // The oracle runs no pass that could take the code for packets out again.
    const bool has_packets = !options.oracle && !options.disabled.contains(Optimisation::packets);
    std::string includes = has_packets ? "#define __bacon_packets\n" : "";
    for (const std::string& file : watcher->library_files)
        includes += fmt::format("#include \"{}/{}\"\n", library_folder, file);
    sources.library = read_apart(includes);
    sources.prelude = read_apart(prelude_for(sources.user, sources.library, conversions));
    return sources;
}

std::set<std::string>& Reader::library_files() { return watcher->library_files; }

void Reader::predefine() {
    clang::SourceManager& manager = preprocessor.getSourceManager();
    manager.setMainFileID(manager.createFileID(llvm::MemoryBuffer::getMemBuffer(separators)));
    constants_offset = preprocessor.getPredefines().size();
    // Coming after the predefined macros, the user's file needs a separator before it too.
    preprocessor.setPredefines(preprocessor.getPredefines() + constant_macros() + ";\n");
    preprocessor.EnterMainSourceFile();
    clang::Token token;
    do preprocessor.Lex(token);
    while (token.isNot(clang::tok::semi));
    for (const auto& [name, state] : preprocessor.macros()) {
        clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
        if (macro != nullptr && is_in_constant_macro(macro->getDefinitionLoc()))
            macro->setIsAllowRedefinitionsWithoutWarning(true);
    }
}

bool Reader::is_in_constant_macro(clang::SourceLocation place) const {
    const auto [file, offset] = preprocessor.getSourceManager().getDecomposedSpellingLoc(place);
    return file == preprocessor.getPredefinesFileID() && offset >= constants_offset;
}

void Reader::check_name_in_condition(const clang::IdentifierInfo& name,
                                     clang::SourceLocation place) {
    const std::string_view text = name.getName();
    const Location where = map.location_of(place);
    if (is_in_constant_macro(place)) {
        if (is_floating_constant(text)) diagnostics.report(where, Message::float_in_if, text);
    } else if (users_constants.contains(text)) {
        diagnostics.report(where, Message::constant_in_if, text);
    }
}

Tokens Reader::read_apart(const std::string& text) {
    std::string source;
    for (const auto& [name, state] : preprocessor.macros())
        if (name->hasMacroDefinition()) source += fmt::format("#undef {}\n", name->getName().str());
    source += "#define __bacon_own_source\n" + text;
    clang::SourceManager& manager = preprocessor.getSourceManager();
    return read_file(manager.createFileID(llvm::MemoryBuffer::getMemBufferCopy(source),
                                          clang::SrcMgr::C_User, 0, 0,
                                          manager.getLocForStartOfFile(manager.getMainFileID())));
}

Tokens Reader::read_file(clang::FileID file) {
    const clang::SourceManager& manager = preprocessor.getSourceManager();
    Tokens tokens;
    if (preprocessor.EnterSourceFile(file, nullptr, {})) return tokens;
    for (clang::Token token; !diagnostics.is_full();) {
        preprocessor.Lex(token);
        has_passed_end = token.is(clang::tok::eof);
        if (has_passed_end || manager.isWrittenInMainFile(token.getLocation())) break;
        if (token.isAnnotation()) continue;
        if (token.isNot(clang::tok::identifier) && is_in_constant_macro(token.getLocation()))
            continue;
        if (token.is(clang::tok::unknown)) join_directive(token);
        if (token.is(clang::tok::unknown)) continue;
        if (tokens.list.size() == limits::tokens)
            watcher->stop(token.getLocation(), Message::too_many_tokens, limits::tokens);
        tokens.list.push_back(describe(token));
        originals.push_back(token);
        if (const int last = tokens.size() - 1;
            token.is(clang::tok::equal) && tokens[last - 3].is("const", "constexpr"))
            users_constants.insert(tokens[last - 1].text);
    }
    return tokens;
}

/// Makes one name of `@` and the word after it. Any other unknown token is an error.
void Reader::join_directive(clang::Token& at) {
    const Location where = map.location_of(at.getLocation());
    const std::string spelling = preprocessor.getSpelling(at);
    if (spelling.find_first_of("\"'") != std::string::npos)
        return diagnostics.report(where, Message::unclosed_quote);
    if (const int byte = spelling.front() & 0xFF; byte < ' ' || byte == 0x7F)
        return diagnostics.report(where, Message::stray_character, fmt::format("<U+{:04X}>", byte));
    if (spelling != "@" || preprocessor.LookAhead(0).getIdentifierInfo() == nullptr)
        return diagnostics.report(where, Message::stray_character, spelling);
    clang::Token word;
    preprocessor.Lex(word);
    const std::string name = word.getIdentifierInfo()->getName().str();
    constexpr std::array known{"range", "group", "reduce", "gradient"};
    if (!llvm::is_contained(known, name)) {
        diagnostics.report(where, Message::unknown_directive, name);
        for (const std::string each : known)
            if (llvm::StringRef(each).edit_distance(name) <= 2)
                return offer_to_replace(diagnostics, where, "@" + name, "@" + each);
        return;
    }
    at.setKind(clang::tok::identifier);
    at.setIdentifierInfo(preprocessor.getIdentifierInfo("@" + name));
}

Token Reader::describe(const clang::Token& token) {
    Token result;
    result.source = static_cast<int>(originals.size());
    if (token.isLiteral()) {
        result.kind =
            token.is(clang::tok::numeric_constant) ? Token::Kind::number : Token::Kind::quoted;
        result.text = {preprocessor.getSourceManager().getCharacterData(token.getLocation()),
                       token.getLength()};
    } else if (const clang::IdentifierInfo* word = token.getIdentifierInfo()) {
        result.kind = token.is(clang::tok::identifier) ? Token::Kind::name : Token::Kind::keyword;
        result.text = word->getName();
    } else {
        result.text = clang::tok::getPunctuatorSpelling(token.getKind());
    }
    return result;
}

clang::Token Reader::make(const Token& token) {
    if (token.making == Token::Making::as_read) {
        clang::Token original = originals[token.source];
        if (token.is_named(cursor_word) && asks_at_cursor) {
            original.setKind(clang::tok::code_completion);
            original.setIdentifierInfo(nullptr);
        }
        return original;
    }
    clang::Token result;
    result.startToken();
    result.setLocation(place_of(token.source));
    result.setLength(token.text.size());
    if (token.kind == Token::Kind::symbol) {
        result.setKind(punctuator(token.text));
    } else if (token.kind == Token::Kind::quoted) {
        result.setKind(clang::tok::string_literal);
        result.setLiteralData(token.text.data());
    } else {
        const bool is_apart = token.making == Token::Making::name_apart;
        auto& word = (is_apart ? *names_apart : preprocessor.getIdentifierTable()).get(token.text);
        result.setKind(word.getTokenID());
        result.setIdentifierInfo(&word);
    }
    return result;
}

void Reader::feed(const std::vector<Token>& tokens) {
    for (const Token& token : tokens) fed.push_back(make(token));
    fed.push_back(fed.back());
    fed.back().setKind(clang::tok::eof);
    preprocessor.EnterTokenStream(fed, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
}

clang::SourceLocation Reader::place_of(int source) const {
    return originals.at(source).getLocation();
}

} // namespace bacon::syntax
