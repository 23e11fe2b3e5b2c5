#include "passes/steps/fuser.hh"

#include <fmt/format.h>

namespace bacon::passes {

using namespace ir;

namespace {

/// In ops. A larger body would get no fast one.
constexpr int largest_fused_body = 700;

/// Another body may get another schedule, and that decides the order of these.
bool regroups_floats(const Symbols& symbols, const Region& body) {
    return count_ops(body, [&](const Op& op) {
               const auto is_float = [&](Value value) { return symbols.type(value).is_float(); };
               return op.has(Order::any) ||
                      (op.code == Opcode::reduce && std::ranges::any_of(op.operands, is_float));
           }) > 0;
}

bool intersect(const std::set<MemoryId>& a, const std::set<MemoryId>& b) {
    return std::ranges::any_of(a, [&](MemoryId memory) { return b.contains(memory); });
}

bool has_every_axis(const std::vector<OwnIndex>& indices, int rank) {
    return std::ssize(indices) == rank && std::ranges::all_of(indices, [&](const OwnIndex& own) {
               return own.axis && own.axis < rank && own.shift >= 0;
           });
}

} // namespace

std::variant<Fuser::Inlining, std::string> Fuser::inlining(std::size_t place,
                                                           double extra_work) const {
    const Op& launch = ops[place];
    const Region& body = body_at(place);
    if (const char* effect = other_effect(symbols, body)) return fmt::format("its step {}", effect);
    if (launch.operands.size() > 3) return "its step has a @group";
    Inlining plan{{.sizes = {launch.operands.begin(), launch.operands.begin() + launch.rank},
                   .outputs = own_indices(symbols, {symbols, body}, body)}};
    for (const auto& [output, indices] : plan.producer.outputs) {
        const auto array = flow.arrays.find(output);
        if (array == flow.arrays.end() || !array->second.is_intermediate())
            return fmt::format("its step also writes '{}', which has to be stored",
                               symbols.memory(output).name);
        if (!has_every_axis(indices, launch.rank))
            return "its step does not write just one element for each instance";
        plan.consumers.insert(array->second.readers.begin(), array->second.readers.end());
        bool is_filled = true;
        for (std::size_t i = 0; i < indices.size(); ++i)
            is_filled &= indices[i].shift == 0 && ops[array->second.declaration].operands[i] ==
                                                      launch.operands[*indices[i].axis];
        if (is_filled) plan.producer.filled.insert(output);
    }
    if (plan.consumers.empty()) return "nothing reads it";

    bool keeps_order = !regroups_floats(symbols, body);
    for (const std::size_t consumer : plan.consumers) {
        keeps_order &= !regroups_floats(symbols, body_at(consumer));
        if (uses_groups(symbols, body_at(consumer)) ||
            intersect(arrays_behind_pointers(symbols, body_at(consumer)), flow.written[place]))
            return "a step reads it in groups, or through a pointer";
    }
    if (!keeps_order) return "that could change the order of a @reduce of floats";
    if (!inputs_last(place, *plan.consumers.rbegin() + 1))
        return "what it is made from changes before it is read";

    std::optional<Unchecked> parts = part_checks(symbols, host, launch);
    if (!parts) return "its step has a check or a branch that depends on what an array holds";
    plan.producer.work = std::move(parts->work);
    plan.checks = std::move(parts->checks);
    if (std::string cost = cost_against(plan, extra_work); !cost.empty()) return cost;
    return plan;
}

std::string Fuser::cost_against(const Inlining& plan, double extra_work) const {
    const Region& work = plan.producer.work.body;
    const double cost = work_in(symbols, work);
    const int loads = count_ops(work, [&](const Op& op) { return op.code == Opcode::load; });
    double times = 0;
    for (const std::size_t consumer : plan.consumers) {
        const Demand demand = demand_for(symbols, plan.producer.outputs, ops[consumer]);
        const Region& body = body_at(consumer);
        // A product computes an operand once, as it copies it into panels, though not in full
        // vectors.
        const bool is_packed = demand.is_operand && ops[consumer].rank > 1 &&
                               is_function_of_one_load(symbols, work) && cost <= cost_of_storing;
        times += is_packed ? 1 : demand.times;
        if (demand.times * (loads - 1) * (demand.load_cost - 1) > cost_of_storing)
            return "the step that reads it does not move along its rows one by one";
        if (size_of(body) + demand.places * size_of(work) > largest_fused_body)
            return "the step that reads it would grow too large";
        if (has_long_loop(symbols, work) && (demand.places > 1 || contains(body, Opcode::loop) ||
                                             other_effect(symbols, body) != nullptr))
            return "its loop runs faster in a step of its own";
    }
    // Each repetition saves a load.
    if ((times - 1) * (cost - 1) <= extra_work) return {};
    return times < 64 ? fmt::format("each element would be computed about {:.2g} times", times)
                      : "each element would be computed many times";
}

/// Whether nothing before `until` changes what the launch reads.
bool Fuser::inputs_last(std::size_t place, std::size_t until) const {
    return std::none_of(
        flow.written.begin() + place + 1, flow.written.begin() + until,
        [&](const std::set<MemoryId>& written) { return intersect(written, flow.used[place]); });
}

/// The launches at which its results leave the intermediate arrays.
std::set<std::size_t> Fuser::ends_reached_from(std::size_t place) const {
    std::set<std::size_t> ends;
    for (std::set<std::size_t> waiting{place}; !waiting.empty();) {
        const std::size_t next = waiting.extract(waiting.begin()).value();
        for (const MemoryId output : flow.written[next]) {
            if (symbols.memory(output).space != Space::global) continue;
            const auto array = flow.arrays.find(output);
            if (array == flow.arrays.end() || !array->second.is_intermediate())
                ends.insert(next);
            else
                waiting.insert(array->second.readers.begin(), array->second.readers.end());
        }
    }
    return ends;
}

/// Whether each instance of the second reads only the element that the same one of the first
/// writes.
bool Fuser::passes_own_element(MemoryId array, std::size_t first, std::size_t second) const {
    const OwnIndices written = own_indices(symbols, {symbols, body_at(first)}, body_at(first));
    if (!written.contains(array) || !has_every_axis(written.at(array), ops[first].rank) ||
        arrays_behind_pointers(symbols, body_at(second)).contains(array))
        return false;
    const analysis::Strides strides(symbols, body_at(second));
    return count_ops(body_at(second), [&](const Op& op) {
               bool is_elsewhere = false;
               for (int i = 0; is_access(op) && op.memory == array && i < op.rank; ++i) {
                   const analysis::Linear& form = strides.form(op.operands[1 + i]);
                   const OwnIndex own = written.at(array)[i];
                   is_elsewhere |= !form.follows(*own.axis) || form.constant != own.shift;
               }
               return is_elsewhere;
           }) == 0;
}

std::optional<Unchecked> Fuser::as_sibling(std::size_t first, std::size_t second,
                                           bool may_feed) const {
    if (ops[first].operands != ops[second].operands || ops[first].operands.size() > 3 ||
        ops[first].rank != ops[second].rank ||
        size_of(body_at(first)) + size_of(body_at(second)) > largest_fused_body)
        return std::nullopt;
    const auto is_shared_input = [&](MemoryId memory) {
        return symbols.memory(memory).space == Space::global &&
               symbols.memory(memory).rank >= ops[first].rank && flow.used[second].contains(memory);
    };
    if (std::ranges::none_of(flow.used[first], is_shared_input) || !inputs_last(first, second + 1))
        return std::nullopt;
    for (const std::size_t place : {first, second}) {
        const Region& body = body_at(place);
        if (other_effect(symbols, body) != nullptr || regroups_floats(symbols, body) ||
            has_long_loop(symbols, body))
            return std::nullopt;
    }
    // It now runs later, so no fault may tell whether it has run.
    for (const MemoryId output : flow.written[first]) {
        if (symbols.memory(output).space == Space::global && symbols.memory(output).parameter >= 0)
            return std::nullopt;
        const bool feeds = may_feed && flow.used[second].contains(output) &&
                           passes_own_element(output, first, second);
        for (std::size_t later = first + 1; later < second + (feeds ? 0 : 1); ++later)
            if (flow.used[later].contains(output)) return std::nullopt;
    }
    // An array that only passes through would otherwise have to be stored with the other.
    const std::array ends{ends_reached_from(first), ends_reached_from(second)};
    if (ends[0] != ends[1] && ends != std::array{std::set{first}, std::set{second}})
        return std::nullopt;
    return part_checks(symbols, host, ops[first]);
}

} // namespace bacon::passes
