#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "messages/diagnostics.hh"
#include "passes/lint/passes.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;

namespace {

/// Whether two indices differ in every pair of instances, as `2 * i` and `2 * j + 1` do.
bool never_meet(const analysis::Linear& a, const analysis::Linear& b) {
    std::int64_t step = 0;
    for (const analysis::Linear* index : {&a, &b}) {
        for (const std::int64_t factor : index->axes) step = std::gcd(step, factor);
        for (const auto& [term, factor] : index->terms) step = std::gcd(step, factor);
    }
    const std::int64_t distance = a.constant - b.constant;
    return (step == 0 ? distance : distance % step) != 0;
}

class Linter {
  public:
    Linter(const Symbols& symbols, const Op& launch, Diagnostics& diagnostics)
        : symbols(symbols), launch(launch), body(launch.regions.front()), diagnostics(diagnostics),
          strides(symbols, body) {}

    void run() {
        const Axes crowded = crowded_axes();
        std::set<MemoryId> own;
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::declare) own.insert(op.memory);
            if (op.code == Opcode::store) check_shared_update(op, crowded);
            if (op.code != Opcode::reduce) return;
            if (own.contains(op.memory) || symbols.memory(op.memory).space == Space::local) {
                return diagnostics.report(op.where, Message::reduce_target_in_body, name_of(op));
            }
            check_target(op);
        });
    }

  private:
    [[nodiscard]] const std::string& name_of(const Op& access) const {
        return symbols.memory(access.memory).name;
    }

    /// The bytes of an element that an access touches, where they are known.
    [[nodiscard]] std::optional<std::pair<std::int64_t, std::int64_t>> span(const Op& op) const {
        if (op.rank != symbols.memory(op.memory).rank) return std::nullopt;
        const std::int64_t start = strides.form(op.operands.front()).constant;
        const Type last = accessed_type(symbols, op);
        const int first_offset = op.offsets.empty() ? 0 : op.offsets.front();
        const int last_offset = op.offsets.empty() ? 0 : op.offsets.back();
        return std::pair{start + first_offset,
                         start + last_offset + last.scalar_bytes() * last.width};
    }

    [[nodiscard]] bool may_overlap(const Op& a, const Op& b) const {
        const Values here = address_of(a).indices;
        const Values there = address_of(b).indices;
        for (std::size_t i = 0; i < std::min(here.size(), there.size()); ++i) {
            if (never_meet(strides.form(here[i]), strides.form(there[i]))) return false;
        }
        const auto first = span(a);
        const auto second = span(b);
        if (!first || !second) return true;
        // An index into a C array reaches onward from its start.
        const auto reaches = [&](const Op& op, std::int64_t end, std::int64_t other) {
            return !symbols.constant(op.operands.front()) || end > other;
        };
        return reaches(a, first->second, second->first) && reaches(b, second->second, first->first);
    }

    void check_target(const Op& reduce) {
        bool is_later = false;
        walk(body, [&](const Op& op) {
            is_later = is_later || &op == &reduce;
            if (!is_access(op) || op.memory != reduce.memory || !may_overlap(reduce, op)) return;
            if (op.code != Opcode::reduce) {
                diagnostics.report(op.where, Message::reduce_target_used, name_of(op),
                                   op.code == Opcode::load ? "read" : "assign");
            } else if (is_later && op.attribute != reduce.attribute && span(op) == span(reduce)) {
                diagnostics.report(op.where, Message::reduce_operators_differ, name_of(op),
                                   op.get<Operator>().name, reduce.get<Operator>().name,
                                   reduce.where.line);
            }
        });
    }

    /// The axes that have many instances, of which no test singles one out.
    [[nodiscard]] Axes crowded_axes() const {
        Axes crowded = 0;
        for (int axis = 0; axis < launch.rank; ++axis) {
            if (symbols.integer(launch.operands[axis]).value_or(2) > 1)
                crowded |= analysis::only(axis);
        }
        walk(body, [&](const Op& op) {
            const bool orders = op.code == Opcode::less || op.code == Opcode::less_equal;
            const auto is_tiny = [&](Value v) { return symbols.integer(v).value_or(2) <= 1; };
            if (op.code == Opcode::equal || op.code == Opcode::not_equal ||
                (orders && std::ranges::any_of(op.operands, is_tiny))) {
                const auto sources =
                    analysis::sources_of(symbols, strides.definitions, op.operands);
                crowded &= ~sources.axes;
            }
        });
        return crowded;
    }

    /// Under `--checks=skip` a load stands alone in a branch, which gives its value.
    [[nodiscard]] const Op* load_that_gives(Value value) const {
        if (const Op* check = strides.definitions.of(value, Opcode::branch)) {
            const Values& given = check->regions.front().ops.back().operands;
            if (check->results.size() == 1 && given.size() == 1) value = given.front();
        }
        return strides.definitions.of(value, Opcode::load);
    }

    /// The loads from its own memory that go into a stored value.
    [[nodiscard]] std::vector<const Op*> loads_behind(const Op& store) const {
        std::vector<const Op*> loads;
        for (const Value source :
             analysis::sources_of(symbols, strides.definitions, data_of(store)).opaque) {
            const Op* load = load_that_gives(source);
            if (load != nullptr && load->memory == store.memory) loads.push_back(load);
        }
        return loads;
    }

    void check_shared_update(const Op& store, Axes crowded) {
        if (symbols.memory(store.memory).space != Space::global) return;
        const Values place(store.operands.begin(), store.operands.begin() + 1 + store.rank);
        if ((crowded & ~strides.dependence.of(place)) == 0) return;
        for (const Op* load : loads_behind(store)) {
            if (!is_same_place(*load, store)) continue;
            return diagnostics.report(store.where, Message::shared_update, name_of(store));
        }
    }

    const Symbols& symbols;
    const Op& launch;
    const Region& body;
    Diagnostics& diagnostics;
    analysis::Strides strides;
};

} // namespace

void lint(const Symbols& symbols, const Op& launch, Diagnostics& diagnostics) {
    Linter(symbols, launch, diagnostics).run();
}

} // namespace bacon::passes
