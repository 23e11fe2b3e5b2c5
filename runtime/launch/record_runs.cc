#include "launch/record_runs.hh"

#include "cpu/crew.hh"
#include "launch/record_sort.hh"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <queue>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t shortest_usual_run = 16;
/// So many records are worth handing to another thread.
constexpr std::size_t records_in_a_part = 8192;

struct RecordRun {
    std::uint64_t key; ///< Of its first record.
    std::size_t first, end;

    friend auto operator<=>(const RecordRun&, const RecordRun&) = default;
};

/// Part of a run, and how many elements go before it.
struct RecordStretch {
    std::size_t first, end, place;
};

template <class Action>
void for_each_part(std::size_t parts, const Action& action) {
    struct Parts final : Job {
        explicit Parts(const Action& action) : action(action) {}
        void run(std::uint64_t first, std::uint64_t end, int /*seat*/) const noexcept override {
            for (; first < end; ++first) action(first);
        }
        const Action& action;
    };
    share_all(Parts(action), parts);
}

class RunMerger {
  public:
    RunMerger(const char* records, std::size_t count, std::size_t element_bytes)
        : records(records), count(count), stride(record_bytes(element_bytes)),
          parts((count + records_in_a_part - 1) / records_in_a_part) {}

    /// Empty if there are too many.
    [[nodiscard]] std::vector<RecordRun> find_runs() const {
        const std::size_t most = std::min(count, records_in_a_part) / shortest_usual_run + 1;
        std::vector<std::vector<RecordRun>> found(parts);
        for (std::vector<RecordRun>& runs : found) runs.reserve(most + 1);
        for_each_part(parts, [&](std::size_t part) {
            const std::size_t limit = std::min(count, (part + 1) * records_in_a_part);
            for (std::size_t end = part * records_in_a_part;
                 end < limit && found[part].size() <= most;) {
                const std::size_t first = end++;
                while (end < limit && key(end - 1) <= key(end)) ++end;
                found[part].push_back({key(first), first, end});
            }
        });
        std::vector<RecordRun> all;
        for (const std::vector<RecordRun>& runs : found) {
            if (runs.size() > most) return {};
            all.insert(all.end(), runs.begin(), runs.end());
        }
        return all;
    }

    /// Likewise.
    [[nodiscard]] std::vector<RecordStretch> put_in_order(std::vector<RecordRun> runs) const {
        std::priority_queue waiting(std::greater<RecordRun>(), std::move(runs));
        std::vector<RecordStretch> stretches;
        for (std::size_t place = 0; !waiting.empty();) {
            if (stretches.size() > 2 * count / shortest_usual_run) return {};
            const RecordRun run = waiting.top();
            waiting.pop();
            const auto goes_first = [&](std::size_t record) {
                return waiting.empty() || RecordRun{key(record), record, 0} < waiting.top();
            };
            const std::size_t end = goes_first(run.end - 1) ? run.end : end_of(run, goes_first);
            stretches.push_back({run.first, end, place});
            place += end - run.first;
            if (end < run.end) waiting.push({key(end), end, run.end});
        }
        return stretches;
    }

    template <class Size>
    void copy(const std::vector<RecordStretch>& stretches, Size size, char* sorted) const {
        for_each_part(parts, [&](std::size_t part) {
            for (std::size_t i = stretches.size() * part / parts;
                 i < stretches.size() * (part + 1) / parts; ++i) {
                const auto [first, end, place] = stretches[i];
                const char* from = records + first * record_bytes(size) + sizeof(std::uint64_t);
                char* to = sorted + place * size;
                for (std::size_t left = end - first; left > 0;
                     --left, from += record_bytes(size), to += size)
                    std::memcpy(to, from, size);
            }
        });
    }

  private:
    /// The first record that fails a test which the run's first passes, and its last fails.
    template <class Test>
    [[nodiscard]] static std::size_t end_of(RecordRun run, const Test& test) {
        while (run.end - run.first > 1) {
            const std::size_t middle = std::midpoint(run.first, run.end);
            (test(middle) ? run.first : run.end) = middle;
        }
        return run.end;
    }

    [[nodiscard]] std::uint64_t key(std::size_t record) const {
        std::uint64_t value = 0;
        std::memcpy(&value, records + record * stride, sizeof value);
        return value;
    }

    const char* records;
    std::size_t count, stride, parts;
};

} // namespace

bool merge_runs(const char* records, std::size_t count, std::size_t element_bytes, char* sorted) {
    if (count == 0) return true;
    const RunMerger merger(records, count, element_bytes);
    const std::vector<RecordStretch> stretches = merger.put_in_order(merger.find_runs());
    if (stretches.empty()) return false;
    with_known_size(element_bytes, [&](auto size) { merger.copy(stretches, size, sorted); });
    return true;
}

} // namespace Bacon::inline BACON_ABI::detail
