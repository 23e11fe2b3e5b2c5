#include "cluster/allotment.hh"

#include "cluster/merge.hh"
#include "steps/boxes.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

bool is_described(const Task::Step& step, const Buffer* array) {
    return std::ranges::count(step.accesses.all_touches, array, &Reach::Touch::array) > 0;
}

/// Each rank is to run the instances that write its usual share of an array. Launches with
/// different ranges then agree on who holds which rows.
std::vector<std::int64_t> wanted_borders(const Task& task, int axis, int ranks) {
    const Box range = task.last().grid.range();
    const std::int64_t size = range.length(axis);
    Footprint footprint(task.last().accesses, axis);
    Footprint::Track best{0, 1, size};
    std::pair<bool, std::size_t> greatest_weight;
    for (const Reach::Touch& touch : task.last().accesses.all_touches) {
        const std::pair weight(touch.use == Reach::Use::writes,
                               static_cast<ArrayBuffer*>(touch.array)->bytes());
        if (weight <= greatest_weight || task.number_of(touch.array) < 0) continue;
        const auto track = footprint.track_of(touch, range);
        // Most ranks would have nothing to do for a range over a small part of the array.
        if (!track || std::abs(track->step * size - track->extent) > track->extent / 8 + 2)
            continue;
        best = *track;
        greatest_weight = weight;
    }
    std::vector<std::int64_t> borders(ranks + 1, size);
    for (int rank = 0; rank < ranks; ++rank) {
        const std::int64_t position = (best.extent * rank / ranks - best.start) / best.step;
        borders[rank] = rank == 0 ? 0 : std::clamp<std::int64_t>(position, 0, size);
    }
    return borders;
}

Division divide(const Task& task, int ranks) {
    const Grid& grid = task.last().grid;
    const int axis =
        task.chain ? task.chain->links.front().axis : axis_to_split(grid.range(), ranks);
    // A launch with lists may run twice, and first copies its arrays.
    return {grid, task.shape, axis, wanted_borders(task, axis, ranks),
            !task.has_lists() && !(task.chain && grid.has_targets())};
}

/// Finds the bytes that parts of a task's range touch.
class Survey {
  public:
    Survey(const Task& task, const Division& division) : task(task), division(division) {
        for (std::size_t i = 0; i < task.steps.size(); ++i)
            footprints.emplace_back(task.steps[i].accesses,
                                    task.chain ? task.chain->links[i].axis : division.axis);
    }

    [[nodiscard]] std::vector<ByteSet> needs(const Span& span) {
        return touched(with_earlier_links(division.instances_run(span)), false);
    }
    [[nodiscard]] std::vector<ByteSet> writes(const Span& span) {
        return touched({division.instances(span)}, true);
    }

  private:
    /// The instances of each link that lead to these of the last.
    [[nodiscard]] std::vector<Box> with_earlier_links(const Box& last) const {
        std::vector<Box> boxes(task.steps.size());
        boxes.front() = last;
        std::vector<Reach::Interval> intervals;
        for (std::size_t i = 0; task.chain && i < boxes.size(); ++i) {
            const Chain& chain = *task.chain;
            boxes[i] = overlap(boxes[i], task.steps[i].grid.range());
            if (boxes[i].is_empty()) continue;
            chain.links[i].stage->reach.evaluate(boxes[i], intervals);
            for (const int number : chain.links[i].inputs) {
                const Chain::Input& input = chain.inputs[number];
                Box& maker = boxes[chain.passages[input.passage].link];
                maker = hull(maker, chain.needed_for(input, intervals));
            }
        }
        return boxes;
    }

    [[nodiscard]] std::vector<ByteSet> touched(const std::vector<Box>& boxes, bool only_writes) {
        std::vector<std::vector<ByteRun>> runs(task.arrays.size());
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            footprints[i].find(boxes[i], [&](const Reach::Touch& touch, ByteRun run) {
                const int number = task.number_of(touch.array);
                if (number >= 0 && (!only_writes || touch.use != Reach::Use::reads))
                    runs[number].push_back(run);
            });
        }
        return {runs.begin(), runs.end()};
    }

    const Task& task;
    const Division& division;
    std::vector<Footprint> footprints;
};

/// What a task's footprints do not bound.
struct Unbounded {
    bool is_read = false;
    bool is_written = false;
    bool is_combined = false;
};

Unbounded unbounded_use(const Task& task, const Buffer* array) {
    Unbounded use;
    for (const Task::Step& step : task.steps) {
        for (const Argument& argument : step.arguments) {
            if (argument.buffer != array || is_described(step, array)) continue;
            use.is_read = true;
            use.is_written |= argument.access != Access::read && !task.only_packs;
        }
        for (const Reach::Touch& touch : step.accesses.all_touches)
            use.is_combined |= touch.array == array && touch.use == Reach::Use::combines;
    }
    return use;
}

} // namespace

Task::Task(const Step& step, const Shape& shape, bool only_packs)
    : shape(shape), only_packs(only_packs) {
    add(step);
}

Task::Task(const Chain& chain) : shape(chain.links.front().stage->shape), chain(&chain) {
    for (const Chain::Link& link : chain.links)
        add({link.stage->arguments, *link.stage->grid, link.stage->footprints->accesses});
}

void Task::add(const Step& step) {
    steps.push_back(step);
    for (const Argument& argument : step.arguments) {
        ArrayBuffer* array = array_in(argument);
        if (array && number_of(array) < 0 &&
            !(chain && std::ranges::count(chain->passages, array, &Chain::Passage::array) > 0))
            arrays.push_back(array);
    }
}

int Task::number_of(const Buffer* array) const {
    const auto found = std::ranges::find(arrays, array);
    return found == arrays.end() ? -1 : static_cast<int>(found - arrays.begin());
}

bool Task::has_lists() const { return std::ranges::any_of(last().arguments, list_in); }

std::string Task::circumstances() const {
    std::string bytes;
    const auto put = [&](const auto&... values) {
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    };
    const auto put_nodes = [&](const Reach& reach) {
        for (const Reach::Node& node : reach.nodes)
            put(node.kind, node.a, node.b, node.number, node.given);
    };
    put(shape.global, shape.local, shape.members);
    for (const ArrayBuffer* array : arrays)
        put(array->shape(), array->rank(), array->element_bytes());
    for (const auto& [arguments, grid, accesses] : steps) {
        put(grid.range(), grid.launches());
        for (int axis = 0; axis < 3; ++axis)
            put(grid.anchor(axis), grid.block(axis), grid.low(axis), grid.high(axis));
        for (const Argument& argument : arguments)
            if (argument.buffer) put(number_of(argument.buffer));
        put_nodes(accesses);
        for (const Reach::Touch& touch : accesses.all_touches) put(number_of(touch.array));
    }
    if (!chain) return bytes;
    for (const Chain::Link& link : chain->links) {
        put(link.axis, link.extent);
        put_nodes(link.stage->reach);
    }
    for (const Chain::Passage& passage : chain->passages) put(passage.link, passage.array->shape());
    for (const Chain::Input& input : chain->inputs)
        put(input.link, input.passage, input.read->indices);
    return bytes;
}

Allotment::Allotment(const Task& task, const Ranks& ranks)
    : division(divide(task, ranks.size)), demands(task.arrays.size()) {
    Survey survey(task, division);
    std::vector<std::vector<ByteSet>> written(demands.size());
    for (int rank = 0; rank < ranks.size; ++rank) {
        has_idle_ranks |= division.slab(rank).is_empty();
        std::vector<ByteSet> needs = survey.needs(division.slab(rank));
        std::vector<ByteSet> writes = survey.writes(division.slab(rank));
        for (std::size_t i = 0; i < demands.size(); ++i) {
            demands[i].needed.push_back(needs[i] | writes[i]);
            written[i].push_back(std::move(writes[i]));
        }
    }
    for (std::size_t i = 0; i < demands.size(); ++i) {
        Demand& demand = demands[i];
        const std::size_t bytes = task.arrays[i]->bytes();
        const Unbounded use = unbounded_use(task, task.arrays[i]);
        const std::optional<Writes> writes = Writes::of(written[i], ranks.rank);
        demand.is_merged = !writes || use.is_written || use.is_combined;
        if (demand.is_merged || use.is_read) demand.needed = {ByteSet(0, bytes)};
        if (!demand.is_merged) demand.writes = *writes;
        // No two blocks have the same copy of a slot.
        may_conflict |=
            demand.is_merged && !(use.is_combined && is_short_enough_to_merge(ranks, bytes));
    }
}

const std::vector<ByteSet>& Allotment::needs_of(const Task& task, const Span& part) {
    const auto [entry, is_new] = known_parts.try_emplace({part.first_block, part.end_block});
    std::vector<ByteSet>& needs = entry->second;
    if (!is_new) return needs;
    needs = Survey(task, division).needs(part);
    for (std::size_t i = 0; i < needs.size(); ++i)
        if (demands[i].needed.size() == 1) needs[i] = demands[i].needed.front();
    return needs;
}

} // namespace Bacon::inline BACON_ABI::detail
