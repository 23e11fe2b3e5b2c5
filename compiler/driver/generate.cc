#include "driver/generate.hh"

#include "driver/compile.hh"
#include "driver/files.hh"
#include "driver/installation.hh"
#include "driver/machine_code.hh"
#include "emit/wrapper/hidden_class.hh"
#include "emit/wrapper/makefile.hh"
#include "emit/wrapper/wrapper.hh"
#include "frontend/cxx_names.hh"
#include "messages/diagnostics.hh"

#include <fmt/format.h>

#include <map>

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;

/// Each class is named after its file, and all share one folder.
void check_class_names(const std::vector<Compilation>& compilations) {
    std::map<std::string, std::string> source_of;
    for (const Compilation& compilation : compilations) {
        const std::string& name = compilation.module.name;
        const std::string& source = compilation.files_read.front();
        if (!frontend::cxx_can_name_global_class(name)) {
            throw std::runtime_error(fmt::format("{}: the class is named after the file, but C++ "
                                                 "cannot name a class '{}'; rename the file",
                                                 source, name));
        }
        if (const auto header = emit::header_that_hides(name)) {
            Diagnostics diagnostics;
            diagnostics.report({}, Message::class_is_hidden, source, name, header->name);
            fmt::print(stderr, "{}", diagnostics.render());
        }
        const auto [earlier, is_new] = source_of.emplace(name, source);
        if (!is_new && !fs::equivalent(earlier->second, source)) {
            throw std::runtime_error(fmt::format("{} and {} would both make the class '{}'",
                                                 earlier->second, source, name));
        }
    }
}

std::string regeneration_rule(const Compilation& compilation, const Request& request) {
    emit::Recipe recipe{.class_name = compilation.module.name,
                        .working_folder =
                            fs::relative(fs::current_path(), fs::absolute(request.output)),
                        .command = words_to_repeat(request, compilation.files_read.front()),
                        .files_read = compilation.files_read};
    recipe.command.insert(recipe.command.begin(), own_program());
    return emit::regeneration_rule(recipe);
}

/// Foo.cc comes first: the makefile takes the others to be made from it.
void add_class(std::vector<OutputFile>& files, const Compilation& compilation,
               const Request& request) {
    const std::string stem = fs::path(request.output) / compilation.module.name;
    const ir::Module& module = compilation.module;
    const emit::Implementation implementation = emit::implement(
        compilation.programs, make_machine_code(compilation.programs, module, request),
        module.files, request.options, [](std::size_t) { return emit::caller_of_method(); });
    emit::Wrapper wrapper = emit::wrap(module, implementation);
    files.push_back({stem + ".cc", std::move(wrapper.source)});
    files.push_back({stem + ".hh", std::move(wrapper.header)});
    files.push_back(
        {stem + ".cl", fmt::format("//{}{}", emit::generated_notice, implementation.opencl)});
    files.push_back({stem + ".rule", regeneration_rule(compilation, request)});
}

/// Every object depends on the makefile, so it is left alone if it can be.
void add_makefile(std::vector<OutputFile>& files, const fs::path& folder) {
    OutputFile makefile{folder / "Makefile", emit::makefile(runtime_headers())};
    if (read_file(makefile.path) != makefile.contents) files.push_back(std::move(makefile));
}

/// gen/ is ours, but `-o .` may meet the user's own Makefile or Foo.cc.
void refuse_to_replace_users_files(const std::vector<OutputFile>& files) {
    for (const OutputFile& file : files) {
        std::error_code ignored;
        if (file.path.parent_path().filename() == "gen" || !fs::is_regular_file(file.path, ignored))
            continue;
        const std::string old = read_file(file.path).value_or("");
        if (!old.empty() && old.find(emit::generated_notice) == std::string::npos) {
            throw std::runtime_error(
                fmt::format("{} was not written by bacon; move it, or name another folder with -o",
                            file.path.string()));
        }
    }
}

std::string depfile_text(const std::vector<Compilation>& compilations, const Request& request) {
    const fs::path folder = request.output;
    std::string text;
    for (const Compilation& compilation : compilations) {
        std::vector<std::string> files = compilation.files_read;
        for (std::string& file : files) {
            std::error_code ignored;
            if (fs::equivalent(file, request.depfile, ignored)) {
                throw std::runtime_error(file + " is a source; --depfile names a file to write");
            }
            // CMake names the folder in full, and reads the rule somewhere else than it runs us.
            if (folder.is_absolute()) file = fs::absolute(file);
        }
        text += emit::dependency_rule(folder / (compilation.module.name + ".cc"), files);
    }
    return text;
}

} // namespace

bool generate(const Request& request) {
    std::vector<Compilation> compilations;
    for (const std::string& source : request.sources) {
        if (auto compilation = compile(source, request))
            compilations.push_back(std::move(*compilation));
    }
    if (compilations.size() < request.sources.size()) return false;
    check_class_names(compilations);
    if (request.check_only) return true;

    const fs::path folder = request.output;
    std::vector<OutputFile> files;
    for (const Compilation& compilation : compilations) add_class(files, compilation, request);
    add_makefile(files, folder);
    refuse_to_replace_users_files(files);
    if (!request.depfile.empty())
        files.push_back({request.depfile, depfile_text(compilations, request)});
    if (request.plugin) {
        for (const Compilation& compilation : compilations) {
            files.push_back({folder / (compilation.module.name + ".plugin"),
                             make_plugin(compilation.programs, compilation.module, request)});
        }
    }
    write_all_or_none(files);
    return true;
}

} // namespace bacon::driver
