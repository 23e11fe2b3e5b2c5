#include "steps/strip_runner.hh"

#include "steps/boxes.hh"

namespace Bacon::inline BACON_ABI::detail {

StripRunner::StripRunner(const Chain& chain, const std::vector<LinkPlan>& plans, char* memory,
                         char* scratch)
    : chain(chain), plans(plans), is_trial(memory == nullptr), scratch(scratch),
      states(plans.size()), needs(chain.inputs.size()) {
    if (is_trial) return;
    for (std::size_t link = 0; link < plans.size(); ++link) {
        states[link].room = plans[link].room;
        states[link].arguments = plans[link].arguments;
    }
    for (const Chain::Passage& passage : chain.passages) {
        buffers.emplace_back(chain, passage, plans[passage.link].room).use(memory);
        memory += buffers.back().bytes();
    }
}

void StripRunner::restart() {
    for (State& state : states) state.held = {};
    std::ranges::fill(needs, Box{});
}

void StripRunner::run(int link, const Box& instances) {
    if (instances.is_empty()) return;
    supply_inputs(link, instances);
    if (!is_trial) enter(link, &instances, {1, 1, 1});
}

void StripRunner::run_block(const std::array<int, 3>& index) {
    supply_inputs(0, chain.links.front().stage->grid->block_at(index));
    if (!is_trial) enter(0, nullptr, index);
}

/// All needs are known before any is met, so that meeting one drops nothing that another wants.
void StripRunner::supply_inputs(int link, const Box& instances) {
    const Chain::Link& own = chain.links[link];
    if (own.inputs.empty()) return;
    own.stage->reach.evaluate(instances, intervals);
    for (const int input : own.inputs)
        needs[input] = chain.needed_for(chain.inputs[input], intervals);
    // The later links first, which may need more of the earlier ones.
    for (const int input : own.inputs) {
        const int maker = chain.passages[chain.inputs[input].passage].link;
        if (!is_within(needs[input], states[maker].held)) supply(maker);
    }
}

/// Ensures: the link holds what each of its readers has needed last.
void StripRunner::supply(int link) {
    const Chain::Link& own = chain.links[link];
    const int axis = own.axis;
    Box& held = states[link].held;
    Box wanted;
    for (const int input : own.readers) wanted = hull(wanted, needs[input]);

    const Box start = slice(wanted, axis, wanted.begin[axis], wanted.begin[axis] + 1);
    const bool goes_on = !held.is_empty() &&
                         is_within(start, slice(held, axis, held.begin[axis], held.end[axis] + 1));
    const Grid& grid = *own.stage->grid;
    std::int64_t done = held.end[axis];
    const std::int64_t in_whole_tiles =
        done + round_up(wanted.end[axis] - done, grid.chosen().tile[axis]);
    Box next =
        slice(held, axis, wanted.begin[axis], std::min(in_whole_tiles, own.extent.end[axis]));
    if (!goes_on || !make_room(link, next)) {
        held = {};
        next = wanted;
        done = next.begin[axis];
        static_cast<void>(make_room(link, next));
    }
    held = next;
    while (done < next.end[axis]) {
        // The short piece comes first, so that the later ones keep in step with their readers.
        const Box piece =
            slice(next, axis, done, done + (next.end[axis] - done - 1) % plans[link].step + 1);
        for (const int passage : own.outputs)
            if (!is_trial) buffers[passage].clear(piece);
        run(link, overlap(piece, grid.range()));
        done = piece.end[axis];
    }
}

/// Fails if what it holds would be lost.
bool StripRunner::make_room(int link, const Box& next) {
    const Chain::Link& own = chain.links[link];
    State& state = states[link];
    bool fits = true;
    for (int axis = 0; axis < 3; ++axis) fits &= next.length(axis) <= state.room[axis];
    if (!fits && !is_trial && !state.held.is_empty()) return false;
    for (int axis = 0; axis < 3 && !fits; ++axis)
        state.room[axis] =
            std::max(state.room[axis], next.length(axis) * (is_trial || axis != own.axis ? 1 : 2));
    if (is_trial) return true;
    if (!fits) grow(link);

    if (state.held.is_empty()) {
        for (const int passage : own.outputs) buffers[passage].move_to(next);
    } else if (next.end[own.axis] - state.first_in_memory > state.room[own.axis]) {
        const Box kept = slice(next, own.axis, next.begin[own.axis], state.held.end[own.axis]);
        for (const int passage : own.outputs) buffers[passage].slide(own.axis, kept);
    } else {
        return true;
    }
    state.first_in_memory = next.begin[own.axis];
    return true;
}

/// The trial sees only a few places, and a reader may need more elsewhere.
void StripRunner::grow(int link) {
    const std::vector<int>& outputs = chain.links[link].outputs;
    std::size_t bytes = 0;
    std::size_t margin = 0;
    for (const int passage : outputs) {
        buffers[passage] = LineBuffer(chain, chain.passages[passage], states[link].room);
        bytes += buffers[passage].bytes();
        margin = std::max(margin, buffers[passage].margin());
    }
    states[link].own_memory = LineMemory(bytes, margin);
    char* memory = states[link].own_memory.start();
    for (const int passage : outputs)
        buffers[passage].use(std::exchange(memory, memory + buffers[passage].bytes()));
}

void StripRunner::enter(int link, const Box* part, const std::array<int, 3>& index) {
    const Stage& stage = *chain.links[link].stage;
    const LinkPlan& plan = plans[link];
    const Grid& grid = *stage.grid;
    const Grid::Cuts cuts = part ? grid.part(*part) : Grid::Cuts{};
    bool joins_rows = part && grid.has_joined_rows() && part->length(0) == grid.range().length(0);
    for (const int passage : plan.passages)
        joins_rows &= passage < 0 || buffers[passage].has_whole_rows();

    std::vector<DeviceArgument>& arguments = states[link].arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Role role = stage.info->roles[i];
        const auto set = [&](auto value) { arguments[i] = DeviceArgument(value); };
        if (plan.passages[i] >= 0) set(buffers[plan.passages[i]].array_start());
        if (role.kind == Role::pitch && plan.passages[role.array] >= 0)
            set(buffers[plan.passages[role.array]].pitch(role.number));
        if (role.kind == Role::shuffle) set(std::int64_t{1});
        if (!part) continue;
        switch (role.kind) {
        case Role::anchor: set(cuts[role.number].anchor); break;
        case Role::block: set(static_cast<int>(cuts[role.number].block)); break;
        case Role::blocks: set(3); break;
        case Role::low: set(cuts[role.number].low); break;
        case Role::high: set(cuts[role.number].high); break;
        case Role::joins_rows: set(joins_rows); break;
        default: break;
        }
    }
    WorkItem item = plan.item;
    item.arguments = arguments.data();
    item.scratch = scratch;
    for (int axis = 0; axis < 3; ++axis) item.id[grid.chosen().dimension[axis]] = index[axis];
    plan.enter(&item);
    if (link == 0 && after_each_piece) after_each_piece();
}

} // namespace Bacon::inline BACON_ABI::detail
