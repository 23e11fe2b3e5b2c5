#include "frontend/frontend.hh"

#include "frontend/host_interface.hh"
#include "frontend/lowering.hh"
#include "frontend/rules.hh"
#include "syntax/watchdog.hh"

#include <filesystem>

namespace bacon::frontend {
namespace {

/// The kernels that hold no error. None, if an error may reach beyond the kernel that it is in.
std::vector<const clang::FunctionDecl*> sound_kernels(const syntax::Program& program,
                                                      const Diagnostics& diagnostics) {
    std::vector<const clang::FunctionDecl*> sound;
    std::vector<Location> errors = diagnostics.places_of_errors();
    for (const clang::FunctionDecl* kernel : program.kernels) {
        const auto is_inside = [&](Location where) {
            return is_within(where, program.location_of(kernel->getBeginLoc()),
                             program.location_of(kernel->getEndLoc()));
        };
        if (std::erase_if(errors, is_inside) == 0)
            sound.push_back(kernel);
        else if (kernel->isReferenced() || kernel->isInvalidDecl())
            return {};
    }
    return errors.empty() && !diagnostics.is_full() ? sound : decltype(sound)();
}

class ModuleBuilder {
  public:
    ModuleBuilder(const syntax::Program& program, Checks checks, Diagnostics& diagnostics,
                  ir::Module& module, const HandleUsers& users)
        : program(program), checks(checks), diagnostics(diagnostics), module(module), users(users),
          types(program, diagnostics, !users.slicing.empty()),
          host(module.declarations, diagnostics) {}

    void add_kernels(const std::vector<const clang::FunctionDecl*>& kernels) {
        for (const clang::FunctionDecl* function : kernels) {
            const std::string name = function->getNameAsString();
            const Location where = program.location_of(function->getLocation());
            host.check_name(name, where);
            if (!names.insert(name).second)
                diagnostics.report(where, Message::name_used_twice_for_host, name);
            const int refusals = diagnostics.refusals();
            add(*function, name, where);
            if (diagnostics.refusals() > refusals) module.kernels.pop_back();
        }
        if (diagnostics.has_errors()) return;
        // The host builds a `Bvh<T>` from the boxes that these find with the file's own `bounds`.
        for (std::size_t i = 0; i < host.declared().size(); ++i) {
            if (const clang::FunctionDecl* measure = measure_of(*host.declared()[i])) {
                add(*measure, fmt::format("bacon_measure_{}", i), module.kernels.front().where);
                module.kernels.back().is_public = false;
            }
        }
        if (diagnostics.has_errors()) module.kernels.clear();
    }

  private:
    [[nodiscard]] const clang::FunctionDecl* measure_of(const DataType& type) const {
        if (!type.is_library_container()) return nullptr;
        for (const clang::CXXMethodDecl* method : types.record_of(type)->methods())
            if (method->getNameAsString() == "_measure") return method;
        return nullptr;
    }

    [[nodiscard]] Member parameter(const clang::ParmVarDecl& declaration, Location kernel) {
        const Location own = program.location_of(declaration.getLocation());
        Member made{.name = declaration.getNameAsString(), .where = own.line > 0 ? own : kernel};
        const clang::QualType type = declaration.getType().getNonReferenceType();
        made.type = &types.of(type, made.where);
        if (declaration.getType()->isReferenceType() && !type.isConstQualified() &&
            !made.type->holds(DataType::Kind::container))
            refuse(diagnostics, made.where, Message::kernel_takes_reference, made.name);
        made.initial = types.host_default(
            declaration.hasDefaultArg() ? declaration.getDefaultArg() : nullptr, *made.type);
        return made;
    }

    void check_listed(const clang::FunctionDecl& gradient, Location where) {
        for (const Member& field : types.of(gradient.getReturnType(), where).members)
            if (field.type->any(&DataType::is_library_container))
                refuse(diagnostics, where, Message::gradient_by_container, field.type->spelling);
    }

    void add(const clang::FunctionDecl& function, const std::string& name, Location where) {
        program.watchdog.start_task(where);
        ir::Kernel& kernel = module.kernels.emplace_back();
        kernel.name = name;
        kernel.where = where;
        kernel.has_slices = users.slicing.contains(&function);
        try {
            std::vector<Member> parameters;
            for (const clang::ParmVarDecl* declaration : function.parameters())
                parameters.push_back(parameter(*declaration, where));
            if (syntax::mark_of(function).detail == "gradient") check_listed(function, where);
            kernel.signature =
                host.signature(parameters, types.of(function.getReturnType(), where), where);
            Lowering(program, types, checks, diagnostics, kernel,
                     users.rebinding.contains(&function))
                .lower_kernel(function, parameters);
        } catch (const Refusal&) {
            // The error has been reported, and the next kernel may have others.
        }
    }

    const syntax::Program& program;
    Checks checks;
    Diagnostics& diagnostics;
    ir::Module& module;
    const HandleUsers& users;
    std::set<std::string> names;
    Types types;
    HostInterface host;
};

} // namespace

Translation translate(const std::string& path, const Options& options, Diagnostics& diagnostics,
                      const UnsavedFiles& unsaved, const std::function<void()>& before_lowering) {
    ir::Module module{.name = std::filesystem::path(path).stem()};
    const auto lower = [&](const syntax::Program& program) {
        const auto sound = sound_kernels(program, diagnostics);
        if (diagnostics.has_errors() && sound.empty()) return;
        const HandleUsers users = check_rules(program, sound, diagnostics);
        before_lowering();
        try {
            ModuleBuilder(program, options.checks, diagnostics, module, users)
                .add_kernels(sound_kernels(program, diagnostics));
        } catch (const TooLarge&) {
            // The other kernels may well take as long to give the same error.
            module.kernels.clear();
        }
    };
    Translation translation{.paths_tried =
                                syntax::parse(path, options, unsaved, diagnostics, lower)};
    for (const SourceFile& file : diagnostics.files()) module.files.push_back(file.name);
    translation.files_read = module.files;
    if (!diagnostics.has_errors() || !module.kernels.empty())
        translation.module = std::move(module);
    return translation;
}

} // namespace bacon::frontend
