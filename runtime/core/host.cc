#include "core/extents.hh"
#include "core/fault.hh"

#include <Bacon/detail/Host.hh>

#include <algorithm>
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

void Oracle::remember(int site, std::array<std::int32_t, 3> position,
                      std::initializer_list<std::int64_t> values) try {
    if (!first_fault) call.fail(site, values, position.data());
} catch (const Error&) {
    first_fault = std::current_exception();
}

void Oracle::finish() {
    call.finish();
    if (first_fault) std::rethrow_exception(first_fault);
}

std::int64_t SerialList::append() {
    const auto end = static_cast<std::int64_t>(bytes.size());
    bytes.resize(bytes.size() + element_bytes);
    return end;
}

void SerialList::share_with(ArrayBase& array) {
    const auto length = static_cast<std::int64_t>(bytes.size() / element_bytes);
    Buffer& elements = call.allocate(name, site, element_bytes, {length}, Contents::any);
    std::ranges::copy(bytes, elements.write());
    elements.share_with(array);
}

} // namespace Bacon::inline BACON_ABI::detail::host
