// Takes all the integers that constructs give or carry to be equal, and parts them until that
// holds.
#include "ir/walk.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A result or a parameter, and the values that it may be given.
struct Meeting {
    Value value;
    const Op* construct;
    bool is_parameter;
    Values sources;
};

void find_meetings(const Symbols& symbols, const Region& region, std::vector<Meeting>& found) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::launch || op.regions.empty()) continue;
        const Region& body = op.regions.front();
        for (std::size_t i = 0; i < body.parameters.size(); ++i) {
            if (symbols.type(body.parameters[i]) == Scalar::i32 &&
                body.ops.back().code == Opcode::repeat)
                found.push_back(
                    {body.parameters[i], &op, true, {op.operands[i], body.ops.back().operands[i]}});
        }
        for (const Region& inner : op.regions) find_meetings(symbols, inner, found);
        for (std::size_t i = 0; i < op.results.size(); ++i) {
            if (symbols.type(op.results[i]) != Scalar::i32) continue;
            Meeting& meeting = found.emplace_back(Meeting{op.results[i], &op, false});
            walk(op, [&](const Op& exit) {
                if (exits_to(exit, op.label)) meeting.sources.push_back(exit.operands[i]);
            });
        }
    }
}

} // namespace

bool merge_equal_results(Symbols& symbols, Function& host) {
    std::vector<Meeting> meetings;
    find_meetings(symbols, host.body, meetings);
    std::map<const Op*, Definitions> insides;
    Substitution leaders; // None means that nothing is known yet.
    for (const Meeting& meeting : meetings) {
        leaders[meeting.value] = {};
        insides.try_emplace(meeting.construct, Region{}).first->second.add(*meeting.construct);
    }
    for (bool changed = true; std::exchange(changed, false);) {
        std::map<std::tuple<const Op*, bool, Values>, Value> firsts;
        for (const Meeting& meeting : meetings) {
            Values sources;
            for (const Value source : meeting.sources)
                sources.push_back(substituted(leaders, source));
            std::set<Value> known(sources.begin(), sources.end());
            known.erase(Value{});
            const bool is_one_value =
                known.size() == 1 && !insides.at(meeting.construct).has(*known.begin());
            const Value leader =
                is_one_value ? *known.begin()
                             : firsts
                                   .try_emplace({meeting.construct, meeting.is_parameter, sources},
                                                meeting.value)
                                   .first->second;
            changed |= std::exchange(leaders[meeting.value], leader) != leader;
        }
    }
    std::erase_if(leaders, [](const auto& entry) { return entry.first == entry.second; });
    substitute(host.body, leaders);
    return !leaders.empty();
}

} // namespace bacon::passes
