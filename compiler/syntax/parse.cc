// The one file that steers Clang's parser, whose interface is internal to Clang.
#include "syntax/parse.hh"

#include "big_stack.hh"
#include "syntax/clang_messages.hh"
#include "syntax/foreign_names.hh"
#include "syntax/limits.hh"
#include "syntax/watchdog.hh"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace bacon::syntax {
namespace {

constexpr const char* flags[]{
    "-xc++", "-std=c++2b",
    // One target on every host: its `long` and `char` are OpenCL's.
    "-triple=x86_64-unknown-linux-gnu", "-nostdsysteminc", "-nobuiltininc", "-undef",
    "-fno-builtin", "-fno-rtti", "-fno-operator-names", "-fdollars-in-identifiers", "-fdeclspec",
    "-fnative-half-arguments-and-returns", "-disable-pragma-debug-crash", "-fbracket-depth", "1024",
    "-fno-elide-type",
    // Most of Clang's warnings are about what Bacon defines and C++ does not.
    "-Wno-everything", "-Wreturn-type", "-Wreturn-mismatch", "-Wreturn-stack-address",
    "-Waddress-of-temporary", "-Wunused-comparison", "-Wempty-body", "-Wmacro-redefined",
    "-W#warnings", "-Wundef"};

void send_diagnostics(clang::CompilerInstance& clang, ClangMessages& messages) {
#if CLANG_VERSION_MAJOR >= 20
    clang.createDiagnostics(*llvm::vfs::getRealFileSystem(), &messages, /*ShouldOwnClient=*/false);
#else
    clang.createDiagnostics(&messages, /*ShouldOwnClient=*/false);
#endif
}

/// One way of reading a file.
struct Reading {
    const std::string& path;
    const Options& options;
    const UnsavedFiles& unsaved;
    PathsTried& tried;
    Conversions conversions = Conversions::implicit;
    /// The library's names that an earlier reading found missing. This one has their files.
    std::vector<MissingName> missing;
    bool is_lenient = false;
    clang::CodeCompleteConsumer* completer = nullptr;
};

/// What a reading found that another could cure.
struct Outcome {
    bool met_ambiguity = false;
    std::vector<MissingName> missing;
};

using Use = std::function<void(clang::Sema&, const SourceMap&, Watchdog&)>;

void configure(clang::CompilerInstance& clang, const Reading& reading, ClangMessages& messages) {
    const Options& options = reading.options;
    clang::CompilerInstance for_flags;
    send_diagnostics(for_flags, messages);
    clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), flags,
                                              for_flags.getDiagnostics());
    // Errors in muted text count for Clang too.
    clang.getDiagnosticOpts().ErrorLimit = reading.is_lenient ? 0 : 10 * Diagnostics::limit;
    clang.getDiagnosticOpts().TemplateBacktraceLimit = 0;
    clang.getHeaderSearchOpts().AddPath(library_folder, clang::frontend::Angled, false, true);
    for (const std::string& folder : options.include_folders)
        clang.getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, false, true);
    for (const std::string& define : options.defines)
        clang.getPreprocessorOpts().addMacroDef(define);

    send_diagnostics(clang, messages);
    clang.getDiagnostics().setFatalsAsError(true); // Such as a missing include.
    clang.createTarget();
    clang.createSourceManager(
        *clang.createFileManager(make_file_system(reading.unsaved, reading.tried)));
    clang.createPreprocessor(clang::TU_Complete);
    clang::Preprocessor& preprocessor = clang.getPreprocessor();
    preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                     preprocessor.getLangOpts());
}

/// Clang limits only the depth of templates, and each may ask for several more.
class InstantiationCounter : public clang::TemplateInstantiationCallback {
  public:
    InstantiationCounter(const SourceMap& map, Diagnostics& diagnostics)
        : map(map), diagnostics(diagnostics) {}

    void atTemplateBegin(const clang::Sema& sema,
                         const clang::Sema::CodeSynthesisContext& context) override {
        if (context.Kind != context.TemplateInstantiation ||
            map.origin_of(context.Entity->getLocation()) >= Origin::library ||
            !instances.insert(context.Entity).second ||
            instances.size() != limits::instantiations + 1)
            return;
        diagnostics.report(map.location_of(context.PointOfInstantiation),
                           Message::too_many_instantiations, limits::instantiations);
        sema.getDiagnostics().Report(clang::diag::fatal_too_many_errors);
    }
    void atTemplateEnd(const clang::Sema& /*sema*/,
                       const clang::Sema::CodeSynthesisContext& /*context*/) override {}
    void initialize(const clang::Sema& /*sema*/) override {}
    void finalize(const clang::Sema& /*sema*/) override {}

  private:
    const SourceMap& map;
    Diagnostics& diagnostics;
    std::set<const clang::Decl*> instances;
};

/// An editor's question about the user's text needs none of the library's bodies.
class BodySkipper : public clang::ASTConsumer {
  public:
    explicit BodySkipper(const SourceMap& map) : map(map) {}

    bool shouldSkipFunctionBody(clang::Decl* function) override {
        return map.origin_of(function->getLocation()) >= Origin::library;
    }

  private:
    const SourceMap& map;
};

void prepare_checking(clang::CompilerInstance& clang, const Reading& reading, const SourceMap& map,
                      Diagnostics& diagnostics) {
    clang.createASTContext();
    clang.setASTConsumer(std::make_unique<BodySkipper>(map));
    clang.createSema(clang::TU_Complete, reading.completer);
    clang.getSema().TemplateInstCallbacks.push_back(
        std::make_unique<InstantiationCounter>(map, diagnostics));
}

/// Clang would take `float3x3` for a misspelt `float3`, and then object to its every use.
void forbid_guesses(clang::Sema& sema, const Tokens& tokens, const Reader& reader) {
    for (const Token& token : tokens.list)
        if (token.is_name() && is_foreign_name(token.text))
            sema.TypoCorrectionFailures[sema.getPreprocessor().getIdentifierInfo(token.text)]
                .insert(reader.place_of(token.source));
}

/// The parser is made only now, so that no pragma of its own has reached the tokens.
void check(clang::CompilerInstance& clang, const Reading& reading, const Diagnostics& diagnostics) {
    const bool skips_bodies = reading.is_lenient && reading.path != library_reader;
    clang::Parser parser(clang.getPreprocessor(), clang.getSema(), skips_bodies);
    parser.Initialize();

    for (bool ended = false; !ended && !diagnostics.is_full();) ended = parser.ParseTopLevelDecl();
}

/// `@gradient` declares its kernel in two ways, of which one applies.
bool is_enabled(const clang::FunctionDecl& function) {
    const auto* attribute = function.getAttr<clang::EnableIfAttr>();
    bool holds = true;
    if (attribute != nullptr)
        attribute->getCond()->EvaluateAsBooleanCondition(holds, function.getASTContext());
    return holds;
}

void find_kernels(const clang::DeclContext& scope, Program& program) {
    for (const clang::Decl* declaration : scope.decls()) {
        if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(declaration))
            find_kernels(*inner, program);
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function != nullptr && function->isThisDeclarationADefinition() &&
            mark_of(*function).name == "kernel" && is_enabled(*function))
            program.kernels.push_back(function);
    }
}

Program program_in(clang::Sema& sema, const SourceMap& map, Watchdog& watchdog) {
    clang::ASTContext& ast = sema.getASTContext();
    Program program{ast, map, watchdog};
    program.complete = [&sema](const clang::CXXRecordDecl& record) {
        if (!sema.isCompleteType(record.getLocation(), clang::QualType(record.getTypeForDecl(), 0)))
            return;
        for (clang::FieldDecl* field : record.getDefinition()->fields())
            if (field->hasInClassInitializer() && field->getInClassInitializer() == nullptr)
                sema.BuildCXXDefaultInitExpr(field->getLocation(), field);
    };
    for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls()) {
        const auto* user = llvm::dyn_cast<clang::NamespaceDecl>(declaration);
        if (user == nullptr || user->getName() != "__user") continue;
        program.declarations.assign(std::next(user->decls_begin()), user->decls_end());
        find_kernels(*user, program);
    }
    return program;
}

Outcome parse_with(clang::CompilerInstance& clang, ClangMessages& messages, const Reading& reading,
                   Diagnostics& diagnostics, const Use& use) {
    SourceMap map(clang.getSourceManager());
    messages.map = &map;
    Watchdog watchdog(diagnostics.files());
    Reader reader(clang.getPreprocessor(), map, diagnostics, watchdog);
    messages.reader = &reader;
    reader.asks_at_cursor = reading.completer != nullptr;
    for (const MissingName& name : reading.missing) reader.library_files().emplace(name.file);
    std::optional<Sources> sources =
        reader.read(reading.path, reading.options, reading.conversions);
    messages.flush();
    if (!sources) {
        messages.report_needless_lines();
        return {};
    }
    clang.getDiagnostics().setFatalsAsError(reading.is_lenient);

    watchdog.finish_reading();
    const Reporter report{diagnostics,
                          [&](int source) { return map.location_of(reader.place_of(source)); }};
    const std::optional<Rewritten> rewritten = rewrite(*sources, report);
    messages.report_needless_lines();
    if (!rewritten || (diagnostics.is_all_muted() && !reading.is_lenient)) return {};
    for (const MissingName& name : reading.missing) report_missing(name, diagnostics);
    for (const int exit : rewritten->kernel_exits)
        messages.kernel_exits.insert(reader.place_of(exit));
    for (const int exit : rewritten->step_exits) messages.step_exits.insert(reader.place_of(exit));
    const UsersText text{sources->user, *rewritten, reader.library_files(), report};
    if (!reading.is_lenient) messages.text = &text;

    reader.feed(rewritten->tokens);
    clang.getPreprocessor().setTokenWatcher([&](const clang::Token& token) {
        watchdog.reach_token(map.location_of(token.getLocation()));
    });
    prepare_checking(clang, reading, map, diagnostics);
    forbid_guesses(clang.getSema(), sources->user, reader);
    check(clang, reading, diagnostics);
    messages.flush();
    const bool is_in_doubt = clang.getDiagnostics().hasFatalErrorOccurred() ||
                             diagnostics.is_full() || messages.met_error_in_ours;
    const Outcome outcome{messages.met_ambiguity && diagnostics.has_errors(), messages.missing};
    clang.getDiagnostics().setSuppressAllDiagnostics(true);
    if (reading.is_lenient || (!is_in_doubt && !outcome.met_ambiguity && outcome.missing.empty()))
        use(clang.getSema(), map, watchdog);
    return outcome;
}

Outcome attempt(const Reading& reading, Diagnostics& diagnostics, const Use& use) {
    ClangMessages messages(diagnostics);
    auto clang = std::make_unique<clang::CompilerInstance>();
    configure(*clang, reading, messages);
    try {
        return parse_with(*clang, messages, reading, diagnostics, use);
    } catch (const OverLimit&) {
        llvm::BuryPointer(std::move(clang));
        return {};
    }
}

/// Reads again with each library file that was wanted, so that its absence draws no other errors.
Outcome attempt_with_library(Reading& reading, Diagnostics& diagnostics, const Use& use) {
    const Diagnostics before = diagnostics;
    for (;; diagnostics = before) {
        Outcome outcome = attempt(reading, diagnostics, use);
        if (outcome.missing.empty()) return outcome;
        reading.missing.insert(reading.missing.end(), outcome.missing.begin(),
                               outcome.missing.end());
    }
}

void run_clang(const std::function<void()>& work) {
    std::set_new_handler(exit_for_lack_of_memory);
    llvm::remove_bad_alloc_error_handler();
    llvm::install_bad_alloc_error_handler(
        [](void*, const char*, bool) { exit_for_lack_of_memory(); });
    run_on_big_stack(work);
}

} // namespace

Location Program::location_of(clang::SourceLocation place) const {
    return sources.location_of(place);
}

Origin Program::origin_of(clang::SourceLocation place) const { return sources.origin_of(place); }

Mark mark_of(const clang::Decl& declaration) {
    for (const auto* attribute : declaration.specific_attrs<clang::AnnotateAttr>()) {
        llvm::StringRef text = attribute->getAnnotation();
        if (!text.consume_front("bacon:")) continue;
        // The rewriting parts its tokens at spaces, so its marks have tabs.
        const auto [name, detail] = text.split(text.contains('\t') ? '\t' : ' ');
        return {name, detail};
    }
    return {};
}

PathsTried parse(const std::string& path, const Options& options, const UnsavedFiles& unsaved,
                 Diagnostics& diagnostics, const std::function<void(const Program&)>& use) {
    PathsTried tried;
    const Use use_program = [&](auto&... parts) { use(program_in(parts...)); };
    run_clang([&] {
        const Diagnostics before = diagnostics;
        Reading reading{path, options, unsaved, tried};
        if (!attempt_with_library(reading, diagnostics, use_program).met_ambiguity) return;
        // A conversion to an image must not spoil a call that resolves without it.
        const Diagnostics first = std::exchange(diagnostics, before);
        reading.conversions = Conversions::written_out;
        bool is_valid = false;
        attempt(reading, diagnostics, [&](auto&... parts) {
            is_valid = diagnostics.places_of_errors().size() < first.places_of_errors().size();
            if (is_valid) use_program(parts...);
        });
        if (!is_valid) diagnostics = first;
    });
    return tried;
}

void parse_leniently(const std::string& path, const Options& options, const UnsavedFiles& unsaved,
                     clang::CodeCompleteConsumer* completer,
                     const std::function<void(clang::Sema&, const SourceMap&)>& use) {
    PathsTried tried;
    Diagnostics unheard;
    unheard.mute_all();
    run_clang([&] {
        attempt({path, options, unsaved, tried, Conversions::implicit, {}, true, completer},
                unheard,
                [&](clang::Sema& sema, const SourceMap& map, Watchdog&) { use(sema, map); });
    });
}

} // namespace bacon::syntax
