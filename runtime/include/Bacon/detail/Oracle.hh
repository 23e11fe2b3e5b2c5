// What stands in for a launch under `--oracle`.
#pragma once

#include <Bacon/detail/Grid.hh>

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
    void group(int cols, int rows, int deps);
    /// Runs `instance` for each member of a group. They take turns, from one `wait` to the next.
    template <class Instance>
    void run_members(const Instance& instance) {
        run_members([](const void* own) { (*static_cast<const Instance*>(own))(); }, &instance);
    }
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
    struct Record;

    void run_members(void (*run)(const void*), const void* instance);
    void remember(int site, std::initializer_list<std::int32_t> position,
                  std::initializer_list<std::int64_t> values);

    Call& call;
    const KernelInfo& info;
    int rank = 0;
    std::array<int, 3> range{};
    std::array<int, 3> size{1, 1, 1}; ///< Of a group.
    std::unique_ptr<Record> record;
    std::unique_ptr<Turns> turns;
};

class SerialList {
  public:
    SerialList(Call& call, const Oracle& oracle, const char* name, Site site,
               std::size_t element_bytes);
    ~SerialList();

    std::int64_t append(int dep, int row, int col); ///< Gives the offset of a new element.
    [[nodiscard]] char* write();
    void share_with(ArrayBase& array) { buffer_of(to_array()).share_with(array); }
    [[nodiscard]] int size() const;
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
