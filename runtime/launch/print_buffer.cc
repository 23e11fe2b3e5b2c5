#include "launch/print_buffer.hh"

#include "device/errors.hh"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <span>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// The host's own pages cost nothing until they are touched.
constexpr std::size_t print_bytes_in_place = 256 << 20;
constexpr std::size_t print_bytes_elsewhere = 32 << 20;
constexpr std::size_t least_print_bytes = 64 << 10;
constexpr cl_uint end_of_records = CL_UINT_MAX;

/// While it lives, other threads' lines stay out, and the host's locale plays no part.
class PlainOutput {
  public:
    PlainOutput() {
        std::cout.flush();
        flockfile(stdout);
    }
    ~PlainOutput() {
        std::fflush(stdout);
        funlockfile(stdout);
        uselocale(hosts_locale);
    }
    PlainOutput(const PlainOutput&) = delete;
    PlainOutput& operator=(const PlainOutput&) = delete;

  private:
    static locale_t plain_locale() {
        static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        return plain;
    }

    locale_t hosts_locale = uselocale(plain_locale());
};

template <class T>
void print_argument(const std::string& conversion, const cl_uint*& words) {
    T value;
    std::memcpy(&value, words, sizeof value);
    words += sizeof value / sizeof *words;
    std::printf(conversion.c_str(), value);
}

void print_record(std::string_view format, const cl_uint* words) {
    for (;;) {
        const std::size_t plain = std::min(format.find('%'), format.size());
        std::fwrite(format.data(), 1, plain, stdout);
        format.remove_prefix(plain);
        if (format.empty()) return;
        const std::string conversion(
            format.substr(0, format.find_first_not_of("-+ #.0123456789l", 1) + 1));
        format.remove_prefix(conversion.size());
        const bool is_long = conversion.find('l') != std::string::npos;
        if (conversion == "%%")
            std::putchar('%');
        else if (std::strchr("diouxXc", conversion.back()))
            (is_long ? print_argument<long> : print_argument<int>)(conversion, words);
        else
            (is_long ? print_argument<double> : print_argument<float>)(conversion, words);
    }
}

/// Gives how many there were.
std::size_t print_records(const PrintFormat* formats, std::span<const cl_uint> words) {
    const PlainOutput output;
    std::size_t count = 0;
    for (; !words.empty() && words.front() != end_of_records; ++count) {
        const PrintFormat& format = formats[words.front()];
        print_record(format.text, words.data() + 1);
        words = words.subspan(1 + format.argument_words);
    }
    return count;
}

} // namespace

PrintBuffer::PrintBuffer(const KernelInfo& info, const Device& device)
    : info(info), device(device) {
    std::size_t bytes =
        std::min<std::size_t>(device.shares_memory ? print_bytes_in_place : print_bytes_elsewhere,
                              device.max_buffer_bytes / 4);
    while (!(block = PooledMemory(bytes)) && bytes > least_print_bytes) bytes /= 4;
    if (!block) throw driver_error(CL_OUT_OF_HOST_MEMORY);
    empty.capacity = (bytes - sizeof(Header)) / sizeof(cl_uint);
}

cl_mem PrintBuffer::emptied() {
    cl_mem buffer = block.buffer(device);
    check(with_room([&] {
        return clEnqueueWriteBuffer(device.queue, buffer, CL_FALSE, 0, sizeof empty, &empty, 0,
                                    nullptr, nullptr);
    }));
    return buffer;
}

void PrintBuffer::print() {
    const auto* header = reinterpret_cast<const Header*>(block.host());
    if (header->claimed == 0) return;
    const std::span records(reinterpret_cast<const cl_uint*>(header + 1),
                            std::min(header->claimed, empty.capacity));
    download(sizeof(Header), records.size_bytes(), CL_TRUE);
    const std::size_t count = print_records(info.formats, records);
    if (header->claimed > empty.capacity)
        warn(info, "the lines of printf were lost after its first " + std::to_string(count) +
                       " calls, which filled the launch's buffer on " + device.name);
}

void PrintBuffer::download(std::size_t offset, std::size_t bytes, cl_bool blocking) {
    check(clEnqueueReadBuffer(device.queue, block.buffer(device), blocking, offset, bytes,
                              block.host() + offset, 0, nullptr, nullptr));
}

} // namespace Bacon::inline BACON_ABI::detail
