#include <Bacon/detail/Call.hh>

#include "core/fault.hh"
#include "core/launcher.hh"

#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>

#include <algorithm>
#include <iostream>
#include <list>
#include <sstream>

namespace Bacon::inline BACON_ABI {

bool Kernel::show_timing = false;

namespace detail {
namespace {

void print_timing(const char* name, double build_seconds, double run_seconds) {
    std::ostringstream lines; // Written at once, so that threads' lines do not mix.
    lines << "Kernel " << name << " spec: " << build_seconds << '\n'
          << "Kernel " << name << " time: " << run_seconds << '\n';
    std::cout << lines.str() << std::flush;
}

} // namespace

struct Call::State {
    explicit State(const KernelInfo& info) : stream(info), launcher(stream) {}

    std::list<ArrayBuffer> arrays;
    std::list<ListBuffer> lists;
    Stream stream; ///< After the buffers, so that it waits before they are freed.
    Launcher launcher;
    Timer timer;
};

Call::Call(const Kernel& /*owner*/, const KernelInfo& info)
    : state(std::make_unique<State>(info)) {}

Call::~Call() = default;

Buffer& Call::bind(const char* name, const ArrayBase& array, int rank, Access access) {
    return state->stream.attributed([&]() -> Buffer& {
        ArrayBuffer& bound = state->arrays.emplace_back(state->stream, name, array, rank, access);
        for (ArrayBuffer& other : state->arrays)
            if (&other != &bound) bound.separate_from(other);
        return bound;
    });
}

Buffer& Call::allocate(const char* name, Site site, std::size_t element_bytes,
                       std::initializer_list<std::int64_t> extents, Contents contents) {
    return state->arrays.emplace_back(state->stream, name, site, Extents(extents, element_bytes),
                                      contents);
}

Buffer& Call::list(const char* name, Site site, std::size_t element_bytes) {
    return state->lists.emplace_back(state->stream, name, site, element_bytes);
}

DeviceTraits Call::device() {
    return state->stream.attributed([&] { return state->launcher.traits(); });
}

void Call::specialise(std::int64_t value) { state->launcher.specialise(value); }

void Call::reserve(std::int64_t private_bytes, std::int64_t local_bytes) {
    state->stream.attributed([&] { state->launcher.reserve(private_bytes, local_bytes); });
}

void Call::launch(const Shape& shape, std::initializer_list<Argument> arguments) {
    state->stream.attributed([&] { state->launcher.launch(shape, arguments); });
}

void Call::finish() {
    Stream& stream = state->stream;
    stream.attributed([&] { state->launcher.finish(); });
    if (Kernel::show_timing) {
        const double building = state->launcher.build_seconds();
        print_timing(stream.info.name, building, state->timer.time() - building);
    }
    if (stream.fault().site != 0) throw fault_error(stream.info, stream.fault(), true);
}

void Call::fail(int site, std::initializer_list<std::int64_t> values,
                const std::int32_t* position) {
    FaultRecord record{};
    record.site = site + 1;
    std::ranges::copy(values, record.values);
    if (position) std::copy_n(position, state->stream.info.rank, record.position);
    throw fault_error(state->stream.info, record, position != nullptr);
}

} // namespace detail
} // namespace Bacon::inline BACON_ABI
