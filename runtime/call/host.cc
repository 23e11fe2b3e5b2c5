#include "array/extents.hh"
#include "device/errors.hh"

#include <Bacon/detail/Host.hh>

#include <cstdarg>
#include <cstdio>

namespace Bacon::inline BACON_ABI::detail::host {

void print(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    std::vprintf(format, arguments);
    va_end(arguments);
}

Variable::Variable(const KernelInfo& info, const char* name, Site site, std::size_t element_bytes,
                   std::initializer_list<std::int64_t> extents) {
    const Extents asked(extents, element_bytes);
    const auto error = [&](const std::string& cause) {
        return kernel_error(info, name + asked.text() + " " + cause, site);
    };
    if (const char* flaw = asked.flaw()) throw error(flaw);
    try {
        bytes.resize(asked.bytes());
    } catch (const std::exception&) {
        throw error(asked.need() + ", more than can be allocated");
    }
}

} // namespace Bacon::inline BACON_ABI::detail::host
