// A libFuzzer target for the text format of arrays, and for cache entries.
#include "array/pooled_memory.hh"
#include "support/disk_cache.hh"

#include <Bacon.hh>

#include <cstdint>

namespace {

/// Whatever is accepted must be written and read back unchanged.
template <class Array>
void read_text(const std::string& text) {
    Array array;
    std::istringstream in(text);
    try {
        array.read(&in);
    } catch (const Bacon::Error&) {
        return;
    }
    if (array.size() == 0) return; // It may have billions of empty rows.
    std::stringstream once;
    array.write(&once);
    array.read(&once);
    std::ostringstream twice;
    array.write(&twice);
    if (once.str() != twice.str()) std::abort();
}

/// Splices the input into a good entry. Only the good entry itself may load.
void read_entry(const std::string& damage) {
    static const Bacon::detail::CacheEntry entry("binaries", {"key"});
    static const std::string good = [] {
        entry.store([] { return "a binary"; });
        return (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
    }();
    if (good.empty()) std::abort();
    if (damage.size() < 2) return;
    const std::size_t start = static_cast<std::uint8_t>(damage[0]) % good.size();
    const std::string contents =
        std::string(good).replace(start, static_cast<std::uint8_t>(damage[1]), damage, 2);
    std::ofstream(entry.path()) << contents;
    if (entry.load().has_value() != (contents == good)) std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) return 0;
    Bacon::detail::drain_pool(); // Zeroing the last input's gigabyte would take all the time.
    const std::string input(data + 1, data + size);
    switch (data[0] % 6) {
    case 0: read_text<Bacon::Array<double>>(input); break;
    case 1: read_text<Bacon::Array<bool>>(input); break;
    case 2: read_text<Bacon::Array2D<Bacon::float3>>(input); break;
    case 3: read_text<Bacon::Array2D<cl_ulong>>(input); break;
    case 4: read_text<Bacon::Array3D<cl_char>>(input); break;
    default: read_entry(input);
    }
    return 0;
}
