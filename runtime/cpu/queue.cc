#include "cpu/queue.hh"

#include "cpu/crew.hh"
#include "cpu/device.hh"
#include "cpu/zeroing.hh"
#include "device/errors.hh"
#include "device/limits.hh"

#include <Bacon/Timer.hh>

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Less than this for each thread costs more to hand over than it saves.
constexpr double least_seconds_per_thread = 1.5e-6;
/// Beyond this, sharing always pays.
constexpr double longest_doubtful_seconds = 12e-6;
/// For a kernel that has not been timed yet.
constexpr double usual_seconds_per_work = 4e-11;

/// A launch's work-items, numbered along axis 0 first.
class WorkItems final : public Job {
  public:
    WorkItems(MachineEntry* enter, const Launch& launch, const Recipe& recipe)
        : enter(enter), share(launch.share) {
        common.constants = recipe.constants.data();
        for (int axis = 0; axis < 3; ++axis) {
            common.size[axis] = share ? share->groups[axis] : launch.global[axis];
            counts[axis] = share ? share->counts[axis] : launch.global[axis];
            corner[axis] = share ? share->first[axis] : 0;
        }
        scratch_bytes = enter(&common);
    }

    WorkItem common{};
    std::size_t scratch_bytes; ///< Of each seat.

    void run(std::uint64_t first, std::uint64_t end, int seat) const noexcept override {
        WorkItem item = common;
        item.scratch += seat * scratch_bytes;
        for (std::uint64_t turn = first; turn < end; ++turn) {
            const std::uint64_t number =
                share ? turn * share->ranks + (share->rank + turn) % share->ranks : turn;
            const std::uint64_t row = number / counts[0];
            item.id[0] = corner[0] + number % counts[0];
            item.id[1] = corner[1] + row % counts[1];
            item.id[2] = corner[2] + row / counts[1];
            enter(&item);
        }
    }

  private:
    MachineEntry* enter;
    const std::optional<RankShare>& share;
    std::array<std::uint64_t, 3> corner{}, counts{};
};

int threads_for(double seconds, std::uint64_t most) {
    return static_cast<int>(
        std::clamp(seconds / least_seconds_per_thread, 1.0, static_cast<double>(most)));
}

/// Runs alone for as long as what is left does not look worth sharing, and returns the seconds that
/// one thread would have taken in all. `expected` is the same, as a guess.
double run_items(const Job& job, std::uint64_t count, int most_threads, double expected) {
    std::optional<Timer> timer;
    double alone = 0;
    for (std::uint64_t done = 0; done < count;) {
        const int threads =
            threads_for(expected, std::min<std::uint64_t>(most_threads, count - done));
        if (threads > 1) return alone + share(job, done, count, threads);
        if (!timer) timer.emplace();
        const std::uint64_t end = std::min(count, 4 * done + 1);
        job.run(done, end, 0);
        done = end;
        alone = timer->time();
        expected = alone / static_cast<double>(done) * static_cast<double>(count - done);
    }
    return alone;
}

/// Requires: the work is no guess, so that a launch that runs alone cannot turn out to be long.
void run_as_tried(CpuProgram& program, const Job& job, std::uint64_t count, int threads,
                  double work) {
    const Trials::Turn turn = program.trials.next();
    std::optional<Timer> timer;
    if (turn.is_trial) timer.emplace();
    if (turn.shares)
        share(job, 0, count, threads);
    else
        job.run(0, count, 0);
    if (!timer) return;
    const double pace = timer->time() / work;
    program.trials.report(turn, pace);
    if (!turn.shares) program.seconds_per_work.store(pace, std::memory_order_relaxed);
}

} // namespace

BufferHandle CpuQueue::use(const std::shared_ptr<Storage>& storage, Access access) {
    if (storage->is_known_zero()) zero_around(*storage, {.sizes = {1, 1, storage->size()}});
    return storage->to_host(access);
}

void CpuQueue::copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) {
    std::memcpy(to->to_host(Access::write), from->to_host(Access::read), from->size());
}

void CpuQueue::launch(const KernelInfo& info, Program& program, const Recipe& recipe,
                      const Launch& launch, std::span<const DeviceArgument> arguments) {
    WorkItems items(machine_code_for(info, recipe.lanes)->enter, launch, recipe);
    items.common.fault = &record;
    items.common.arguments = arguments.data();
    const std::uint64_t count = volume(launch.global);
    const int threads = static_cast<int>(std::min<std::uint64_t>(thread_count(), count));
    if (const std::size_t bytes = items.scratch_bytes * threads; bytes > scratch_bytes) {
        scratch = PooledMemory(bytes);
        scratch_bytes = scratch ? bytes : 0;
        if (!scratch) {
            throw kernel_error(info, "the private arrays need " + std::to_string(bytes) +
                                         " bytes: out of memory");
        }
    }
    items.common.scratch = scratch.host();
    if (threads == 1) return items.run(0, count, 0);

    auto& known = static_cast<CpuProgram&>(program);
    std::atomic<double>& measured = known.seconds_per_work;
    double pace = measured.load(std::memory_order_relaxed);
    if (pace == 0) pace = launch.work.is_guess ? 1 : usual_seconds_per_work;
    const double expected = pace * launch.work.amount;
    if (const int wanted = threads_for(expected, threads);
        wanted > 1 && !launch.work.is_guess && expected < longest_doubtful_seconds)
        return run_as_tried(known, items, count, wanted, launch.work.amount);
    const double seconds = run_items(items, count, threads, expected);
    if (launch.work.amount > 0)
        measured.store(seconds / launch.work.amount, std::memory_order_relaxed);
}

} // namespace Bacon::inline BACON_ABI::detail
