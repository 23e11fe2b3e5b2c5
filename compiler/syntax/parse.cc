// The one file that steers Clang's parser, whose interface is internal to Clang.
#include "syntax/parse.hh"

#include "big_stack.hh"
#include "syntax/clang_messages.hh"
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

void configure(clang::CompilerInstance& clang, const Options& options, ClangMessages& messages,
               PathsTried& tried) {
    clang::CompilerInstance for_flags;
    send_diagnostics(for_flags, messages);
    clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), flags,
                                              for_flags.getDiagnostics());
    clang.getDiagnosticOpts().ErrorLimit = 2 * Diagnostics::limit;
    clang.getDiagnosticOpts().TemplateBacktraceLimit = 0;
    clang.getHeaderSearchOpts().AddPath(library_folder, clang::frontend::Angled, false, true);
    for (const std::string& folder : options.include_folders)
        clang.getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, false, true);
    for (const std::string& define : options.defines)
        clang.getPreprocessorOpts().addMacroDef(define);

    send_diagnostics(clang, messages);
    clang.createTarget();
    clang.createSourceManager(*clang.createFileManager(make_file_system(tried)));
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

/// The parser is made only now, so that no pragma of its own has reached the tokens.
void check(clang::CompilerInstance& clang, const SourceMap& map, Diagnostics& diagnostics) {
    clang.createASTContext();
    clang.setASTConsumer(std::make_unique<clang::ASTConsumer>());
    clang.createSema(clang::TU_Complete, nullptr);
    clang.getSema().TemplateInstCallbacks.push_back(
        std::make_unique<InstantiationCounter>(map, diagnostics));
    clang::Parser parser(clang.getPreprocessor(), clang.getSema(), /*SkipFunctionBodies=*/false);
    parser.Initialize();

    for (bool ended = false; !ended && !diagnostics.is_full();) ended = parser.ParseTopLevelDecl();
}

void find_kernels(const clang::DeclContext& scope, Program& program) {
    for (const clang::Decl* declaration : scope.decls()) {
        if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(declaration))
            find_kernels(*inner, program);
        const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
        if (function != nullptr && function->isThisDeclarationADefinition() &&
            mark_of(*function).name == "kernel")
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

int count_entries(const Tokens& tokens, const Reader& reader, clang::SourceLocation bracket) {
    for (int i = 0; i < tokens.size(); ++i)
        if (tokens[i].opens() && reader.place_of(tokens[i].source) == bracket)
            return static_cast<int>(tokens.entries(i).size());
    return 0;
}

void parse_with(clang::CompilerInstance& clang, ClangMessages& messages, const std::string& path,
                const Options& options, Conversions conversions, Diagnostics& diagnostics,
                const std::function<void(const Program&)>& use) {
    SourceMap map(clang.getSourceManager());
    messages.map = &map;
    Watchdog watchdog(diagnostics.files());
    Reader reader(clang.getPreprocessor(), map, diagnostics, watchdog);
    messages.reader = &reader;
    std::optional<Sources> sources = reader.read(path, options, conversions);
    messages.flush();
    if (diagnostics.has_errors()) return;

    watchdog.finish_reading();
    const auto locate = [&](int source) { return map.location_of(reader.place_of(source)); };
    const std::optional<Rewritten> rewritten = rewrite(*sources, {diagnostics, locate});
    if (!rewritten) return;
    for (const int exit : rewritten->kernel_exits)
        messages.kernel_exits.insert(reader.place_of(exit));
    for (const int exit : rewritten->step_exits) messages.step_exits.insert(reader.place_of(exit));
    messages.count_entries = [&](clang::SourceLocation bracket) {
        return count_entries(sources->user, reader, bracket);
    };

    reader.feed(rewritten->tokens);
    clang.getPreprocessor().setTokenWatcher([&](const clang::Token& token) {
        watchdog.reach_token(map.location_of(token.getLocation()));
    });
    check(clang, map, diagnostics);
    messages.flush();
    clang.getDiagnostics().setSuppressAllDiagnostics(true);
    if (!diagnostics.has_errors()) use(program_in(clang.getSema(), map, watchdog));
}

/// Says whether a call was ambiguous.
bool attempt(const std::string& path, const Options& options, Conversions conversions,
             Diagnostics& diagnostics, PathsTried& tried,
             const std::function<void(const Program&)>& use) {
    ClangMessages messages(diagnostics);
    auto clang = std::make_unique<clang::CompilerInstance>();
    configure(*clang, options, messages, tried);
    bool has_parsed = false;
    try {
        parse_with(*clang, messages, path, options, conversions, diagnostics,
                   [&](const Program& program) {
                       has_parsed = true;
                       use(program);
                   });
    } catch (const OverLimit&) {
        llvm::BuryPointer(std::move(clang));
        return false;
    }
    return messages.met_ambiguity && !has_parsed;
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
        const auto [name, detail] = text.split(' ');
        return {name, detail};
    }
    return {};
}

PathsTried parse(const std::string& path, const Options& options, Diagnostics& diagnostics,
                 const std::function<void(const Program&)>& use) {
    std::set_new_handler(exit_for_lack_of_memory);
    llvm::remove_bad_alloc_error_handler();
    llvm::install_bad_alloc_error_handler(
        [](void*, const char*, bool) { exit_for_lack_of_memory(); });
    PathsTried tried;
    run_on_big_stack([&] {
        const Diagnostics before = diagnostics;
        if (!attempt(path, options, Conversions::implicit, diagnostics, tried, use)) return;
        // A conversion to an image must not spoil a call that resolves without it.
        const Diagnostics first = std::exchange(diagnostics, before);
        bool is_valid = false;
        attempt(path, options, Conversions::written_out, diagnostics, tried,
                [&](const Program& program) {
                    is_valid = true;
                    use(program);
                });
        if (!is_valid) diagnostics = first;
    });
    return tried;
}

} // namespace bacon::syntax
