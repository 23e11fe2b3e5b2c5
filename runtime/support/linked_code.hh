// A plugin as `bacon` writes it: code that has been linked for address 0, and what must change in
// it at any other. For an architecture that it cannot link, it is a shared library.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

struct LinkedCode {
    /// No system has larger pages.
    static constexpr std::uint64_t page_bytes = 64 << 10;

    /// Eight bytes, to which the address of `symbol` is added, or else that of the code.
    struct Pointer {
        std::uint64_t place;
        std::string symbol;
    };

    std::string library;      ///< If there is one, all the rest is empty.
    std::string architecture; ///< As `uname -m` has it.
    std::string code;         ///< With the constants.
    std::string variables;    ///< They start on the next page.
    std::uint64_t frames = 0; ///< The table by which an exception leaves the code.
    std::uint64_t root = 0;   ///< What leads the loader to all the rest.
    std::vector<Pointer> pointers;

    [[nodiscard]] std::uint64_t start_of_variables() const {
        return (code.size() + page_bytes - 1) / page_bytes * page_bytes;
    }

    [[nodiscard]] std::string to_bytes() const;
    /// Throws if they are damaged, or are another version's.
    [[nodiscard]] static LinkedCode from_bytes(std::string_view bytes);
};

} // namespace Bacon::inline BACON_ABI::detail
