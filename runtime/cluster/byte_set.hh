// Some of an array's bytes.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

struct ByteRun {
    std::size_t begin = 0, end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
    friend bool operator==(const ByteRun&, const ByteRun&) = default;
};

/// Its runs are in order, and none is empty or touches the next. So equal sets have equal runs.
class ByteSet {
  public:
    ByteSet() = default;
    ByteSet(std::size_t begin, std::size_t end);
    /// They may be in any order, and overlap.
    explicit ByteSet(std::vector<ByteRun> any_runs);

    [[nodiscard]] auto begin() const { return runs.begin(); }
    [[nodiscard]] auto end() const { return runs.end(); }
    [[nodiscard]] bool is_empty() const { return runs.empty(); }
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool meets(const ByteRun& run) const;
    [[nodiscard]] bool holds(const ByteRun& run) const;

    [[nodiscard]] ByteSet operator|(const ByteSet& other) const;
    [[nodiscard]] ByteSet operator&(const ByteSet& other) const;
    [[nodiscard]] ByteSet operator-(const ByteSet& other) const;
    friend bool operator==(const ByteSet&, const ByteSet&) = default;

  private:
    std::vector<ByteRun> runs;
};

} // namespace Bacon::inline BACON_ABI::detail
