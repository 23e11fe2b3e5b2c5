// What stands in for a launch under `--oracle`.
#pragma once

#include <Bacon/detail/Grid.hh>

#include <exception>
#include <functional>
#include <map>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::host {

/// Here too, a fault ends only its own instance.
class Oracle {
  public:
    Oracle(Call& call, const KernelInfo& info);
    ~Oracle();

    void open(int cols, int rows, int deps, int axes) {
        range = {cols, rows, deps};
        size = {1, 1, 1};
        rank = axes;
        ++steps;
    }
    void group(int cols, int rows, int deps) {
        check_group(info, rank, range, size = {cols, rows, deps});
    }
    /// Runs `instance` for each member of a group. They take turns, from one `wait` to the next.
    void run_members(const std::function<void()>& instance);
    [[nodiscard]] int member(int axis) const; ///< The running one's place in its group.
    void wait();
    template <class... Values>
    void fault(int site, int col, int row, int dep, Values... values) {
        remember(site, {col, row, dep}, {static_cast<std::int64_t>(values)...});
    }
    void end_step() const;
    void finish();

    /// Takes a share of an array, which then lasts as long as the call, and gives its id: a
    /// negative one.
    [[nodiscard]] int number(std::int64_t share);
    [[nodiscard]] std::int64_t share(int id) const;
    [[nodiscard]] std::int64_t bytes(int id) const;

    std::int64_t steps = 0; ///< That have begun.

  private:
    class Turns;

    void remember(int site, std::array<std::int32_t, 3> position,
                  std::initializer_list<std::int64_t> values);

    Call& call;
    const KernelInfo& info;
    std::vector<Buffer*> arrays;
    std::map<Buffer*, int> ids;
    int rank = 0;
    std::array<int, 3> range{};
    std::array<int, 3> size{1, 1, 1}; ///< Of a group.
    std::exception_ptr first_fault;
    std::unique_ptr<Turns> turns;
};

class SerialList {
  public:
    SerialList(Call& call, const Oracle& oracle, const char* name, Site site,
               std::size_t element_bytes)
        : call(call), oracle(oracle), name(name), site(site), element_bytes(element_bytes) {}

    std::int64_t append(int dep, int row, int col); ///< Gives the offset of a new element.
    [[nodiscard]] char* write() { return bytes.data(); }
    void share_with(ArrayBase& array) { buffer_of(to_array()).share_with(array); }
    [[nodiscard]] int size() const { return static_cast<int>(pushers.size()); }
    [[nodiscard]] std::int64_t to_array();

  private:
    Call& call;
    const Oracle& oracle;
    const char* name;
    Site site;
    std::size_t element_bytes;
    std::vector<char> bytes;
    std::vector<std::array<std::int64_t, 4>> pushers;
};

} // namespace detail::host
} // namespace BACON_ABI
} // namespace Bacon
