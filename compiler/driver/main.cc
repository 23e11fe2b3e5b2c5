#include "big_stack.hh"
#include "driver/generate.hh"
#include "driver/installation.hh"
#include "driver/plugin.hh"
#include "driver/run.hh"
#include "driver/watch.hh"
#include "lsp/server.hh"

#include <fmt/format.h>

#include <csignal>

namespace bacon::driver {
namespace {

void print_flags(const Request& request) {
    std::string flags = request.compile_flags ? host_compile_flags() : "";
    if (request.link_flags) flags += (flags.empty() ? "" : " ") + host_link_flags();
    if (flags.find('\\') != std::string::npos) {
        fmt::print(
            stderr,
            "bacon: warning: backticks cannot carry the path {}; use make's $(shell ...) or eval\n",
            own_program().string());
    }
    fmt::print("{}\n", flags);
}

bool print_plugin(const Request& request) {
    const std::optional<Plugin> plugin = plugin_for(request);
    if (plugin) fmt::print("{}", plugin->bytes);
    return plugin.has_value();
}

bool obey(const Request& request) {
    using enum Request::Action;
    switch (request.action) {
    case compile: return generate(request);
    case plugin: return print_plugin(request);
    case run: (request.watch ? run_on_each_change : run_kernel)(request); return false;
    case devices: list_devices();
    case lsp: return lsp::serve(request.options, library_copy());
    case flags: print_flags(request); return true;
    case version: fmt::print("bacon {}\n", BACON_VERSION); return true;
    case help: fmt::print("{}", help_text()); return true;
    case usage: fmt::print(stderr, "{}", help_text()); return false;
    }
    return false;
}

} // namespace
} // namespace bacon::driver

int main(int count, char** words) {
    using namespace bacon::driver;
    std::signal(SIGXFSZ, SIG_IGN); // A write past `ulimit -f` then fails, as on a full disk.
    try {
        const Request request = parse_command_line({words + 1, words + count});
        bool succeeded = false;
        bacon::run_on_big_stack([&] { succeeded = obey(request); });
        if (std::fflush(stdout) != 0)
            throw std::system_error(errno, std::generic_category(),
                                    "cannot write to standard output");
        return succeeded ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "bacon: error: {}\n", error.what());
        return 1;
    }
}
