// One thread's way through a chain: each link runs a few rows when a later one needs them.
#pragma once

#include "steps/line_buffer.hh"
#include "steps/line_memory.hh"

namespace Bacon::inline BACON_ABI::detail {

/// What all threads share, for each link.
struct LinkPlan {
    std::int64_t step = 1; ///< How far it moves at a time.
    LineBuffer::Lengths room{};
    MachineEntry* enter = nullptr;
    WorkItem item{};
    std::vector<DeviceArgument> arguments; ///< But for the line buffers, and the part of the range.
    std::vector<int> passages;             ///< By argument; -1 for what is none.
};

class StripRunner {
  public:
    /// Without `memory`, it runs nothing, and only finds the room that it would need.
    StripRunner(const Chain& chain, const std::vector<LinkPlan>& plans, char* memory,
                char* scratch);

    /// Forgets all that it holds.
    void restart();
    /// Runs these instances of the last stage, or else this block of its grid.
    void run(const Box& instances) { run(0, instances); }
    void run_block(const std::array<int, 3>& index);

    [[nodiscard]] const LineBuffer::Lengths& room_of(std::size_t link) const {
        return states[link].room;
    }

    std::function<void()> after_each_piece; ///< Of the last link.

  private:
    struct State {
        Box held;
        std::int64_t first_in_memory = 0; ///< Along its axis.
        LineBuffer::Lengths room{};
        std::vector<DeviceArgument> arguments;
        LineMemory own_memory; ///< If it has outgrown its share.
    };

    void run(int link, const Box& instances);
    void supply_inputs(int link, const Box& instances);
    void supply(int link);
    [[nodiscard]] bool make_room(int link, const Box& next);
    void grow(int link);
    void enter(int link, const Box* part, const std::array<int, 3>& index);

    const Chain& chain;
    const std::vector<LinkPlan>& plans;
    bool is_trial;
    char* scratch;
    std::vector<State> states;
    std::vector<LineBuffer> buffers; ///< By passage.
    std::vector<Box> needs;          ///< By input: the latest.
    std::vector<Reach::Interval> intervals;
};

} // namespace Bacon::inline BACON_ABI::detail
