#include "driver/run.hh"

#include "driver/files.hh"
#include "driver/installation.hh"
#include "driver/plugin.hh"

#include <sys/mman.h>
#include <unistd.h>

namespace bacon::driver {
namespace {

/// runtime/run/main.cc reads the words.
[[noreturn]] void become_helper(const std::string& name, std::vector<std::string> words) {
    std::string program = helper_program(name);
    std::vector<char*> arguments{program.data()};
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::fflush(stdout);
    execv(program.c_str(), arguments.data());
    throw std::system_error(errno, std::generic_category(), "cannot start " + program);
}

/// A path at which the helper finds `bytes`, and which leaves nothing to clean up.
std::string in_memory(const std::string& bytes) {
    const int file = memfd_create("bacon-plugin", 0);
    if (const int error = file < 0 ? errno : write_in_full(file, bytes)) {
        throw std::system_error(error, std::generic_category(),
                                "cannot write the compiled kernel to a file in memory");
    }
    return "/proc/self/fd/" + std::to_string(file);
}

} // namespace

void run_kernel(const Request& request) {
    const std::string helper = request.mpi ? "bacon-run-mpi" : "bacon-run";
    if (request.mpi && !exists(helper_program(helper))) {
        throw std::runtime_error(
            "--mpi is missing, because MPI was not installed when Bacon was built");
    }
    const std::optional<Plugin> plugin = plugin_for(request);
    if (!plugin) return;
    std::vector<std::string> words{request.sources.front(), in_memory(plugin->bytes),
                                   request.output, request.time ? "time" : ""};
    words.insert(words.end(), request.run_words.begin(), request.run_words.end());
    become_helper(helper, std::move(words));
}

void list_devices() { become_helper("bacon-run", {}); }

} // namespace bacon::driver
