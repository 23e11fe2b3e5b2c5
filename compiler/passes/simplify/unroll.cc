#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr std::int64_t most_trips = 32;
constexpr std::int64_t most_ops = 2000;
constexpr int largest_growing_kernel = 20000;

class Unroller : public Rewriter {
  public:
    using Rewriter::Rewriter;

    bool changed = false;

  private:
    void visit(Op op) override {
        const auto loop = analysis::counted(symbols, op);
        const auto trips = loop ? analysis::trip_count(symbols, *loop) : std::nullopt;
        if (!trips || *trips > most_trips || *trips * size_of(op) > most_ops ||
            (*trips > 1 && !indexes_variable(op, loop->counter))) {
            return keep(std::move(op));
        }
        changed = true;
        // The last copy only reaches the guard, and folding drops the rest of it.
        Op whole{.code = Opcode::block, .results = op.results, .label = op.label};
        update_uses(op);
        Region body = std::move(op.regions.front());
        const Values parameters = std::exchange(body.parameters, {});
        whole.regions.push_back(region([&] {
            Values carried = op.operands;
            for (std::int64_t trip = 0; trip <= *trips; ++trip) {
                Substitution substitution;
                for (std::size_t i = 0; i < carried.size(); ++i) {
                    substitution[parameters[i]] = carried[i];
                }
                Region copy = clone(symbols, body, substitution);
                carried = copy.ops.back().operands;
                copy.ops.pop_back();
                for (Op& inner : copy.ops) append(std::move(inner));
            }
            append({.code = Opcode::unreachable});
        }));
        append(std::move(whole));
    }

    [[nodiscard]] bool indexes_variable(const Op& loop, Value counter) {
        if (const auto known = answers.find(counter); known != answers.end()) return known->second;
        const Region& body = loop.regions.front();
        const Definitions definitions(body);
        Values places;
        walk(body, [&](const Op& op) {
            if (is_access(op) && op.memory && symbols.memory(op.memory).space == Space::variable) {
                places.insert(places.end(), op.operands.begin(), op.operands.begin() + 1 + op.rank);
            }
            // An inner loop that starts or stops at the counter may index with its own.
            if (const auto inner = analysis::counted(symbols, op);
                inner && indexes_variable(op, inner->counter)) {
                places.insert(places.end(), {inner->first, inner->limit});
            }
        });
        return answers[counter] =
                   analysis::sources_of(symbols, definitions, places).outside.contains(counter);
    }

    std::map<Value, bool> answers; ///< Of `indexes_variable`, which every outer loop asks again.
};

} // namespace

bool unroll(Symbols& symbols, Function& function) {
    if (size_of(function.body) > largest_growing_kernel) return false;
    Unroller unroller(symbols);
    unroller.run(function.body);
    return unroller.changed;
}

} // namespace bacon::passes
