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
constexpr std::uint32_t end_of_records = UINT32_MAX;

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
void print_argument(const std::string& conversion, const std::uint32_t*& words) {
    T value;
    std::memcpy(&value, words, sizeof value);
    words += sizeof value / sizeof *words;
    std::printf(conversion.c_str(), value);
}

void print_record(std::string_view format, const std::uint32_t* words) {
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
std::size_t print_records(const PrintFormat* formats, std::span<const std::uint32_t> words) {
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

PrintBuffer::PrintBuffer(const KernelInfo& info, const Device& device, Queue& queue)
    : info(info), device(device), queue(queue) {
    std::size_t bytes =
        std::min<std::size_t>(device.shares_memory ? print_bytes_in_place : print_bytes_elsewhere,
                              device.max_buffer_bytes / 4);
    while (!(memory = PooledMemory(bytes)) && bytes > least_print_bytes) bytes /= 4;
    if (!memory)
        throw kernel_error(info, "printf needs " + std::to_string(bytes) + " bytes: out of memory");
    empty.capacity = (bytes - sizeof(Header)) / sizeof(std::uint32_t);
}

BufferHandle PrintBuffer::emptied() {
    std::memcpy(memory.host(), &empty, sizeof empty);
    return queue.send(memory, sizeof empty);
}

void PrintBuffer::print(const PrintFormat* formats) {
    const auto* header = reinterpret_cast<const Header*>(memory.host());
    if (header->claimed == 0) return;
    const std::span records(reinterpret_cast<const std::uint32_t*>(header + 1),
                            std::min(header->claimed, empty.capacity));
    queue.fetch(memory, sizeof(Header), records.size_bytes(), Wait::yes);
    const std::size_t count = print_records(formats, records);
    if (header->claimed > empty.capacity)
        warn(info, "the lines of printf were lost after its first " + std::to_string(count) +
                       " calls, which filled the launch's buffer on " + device.name);
}

} // namespace Bacon::inline BACON_ABI::detail
