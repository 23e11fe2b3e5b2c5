#include "driver/compile.hh"

#include "frontend/frontend.hh"
#include "messages/diagnostics.hh"

namespace bacon::driver {

std::optional<Compilation> compile(const std::string& source, const Request& request) {
    Diagnostics diagnostics;
    auto [module, files_read] = frontend::translate(source, request.options, diagnostics);
    emit::Implementation implementation;
    if (module) implementation = emit::implement(*module, request.options, diagnostics);
    fmt::print(stderr, "{}", diagnostics.render());
    if (!module || diagnostics.has_errors()) return std::nullopt;

    if (request.explain) fmt::print("{}", implementation.explanation);
    return Compilation{std::move(*module), std::move(implementation), std::move(files_read)};
}

} // namespace bacon::driver
