// How a list lies in memory while a launch pushes to it.
#pragma once

namespace bacon::passes {

/// A record is made of these.
constexpr int word_bytes = 8;

/// The size of a word followed by `bytes`.
[[nodiscard]] constexpr int tagged_bytes(int bytes) {
    return word_bytes + (bytes + word_bytes - 1) / word_bytes * word_bytes;
}

} // namespace bacon::passes
