#include "support/digest.hh"

#include <cinttypes>
#include <cstdio>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace Bacon::inline BACON_ABI::detail {

std::string digest(std::initializer_list<std::string_view> parts) {
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    for (const std::string_view part : parts) {
        const std::uint64_t length = part.size();
        XXH3_128bits_update(&state, &length, sizeof length);
        XXH3_128bits_update(&state, part.data(), part.size());
    }
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    char text[digest_length + 1];
    std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return text;
}

} // namespace Bacon::inline BACON_ABI::detail
