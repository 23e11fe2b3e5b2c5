#include "ir/walk.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

struct Usage {
    std::size_t depth = 0;     ///< How many regions are around its declaration.
    std::vector<Region*> ways; ///< The regions below that, and above any loop, that hold all uses.
    bool is_used = false;
    bool is_used_in_loop = false;
};

class Narrower {
  public:
    explicit Narrower(const Symbols& symbols) : symbols(symbols) {}

    void survey(Region& region) {
        for (Op& op : region.ops) {
            if (op.code == Opcode::declare && symbols.memory(op.memory).space == Space::variable) {
                variables[op.memory].depth = around.size();
            } else if (const auto found = variables.find(op.memory); found != variables.end()) {
                note_use(found->second);
            }
            for (Region& inner : op.regions) {
                around.emplace_back(op.code, &inner);
                survey(inner);
                around.pop_back();
            }
        }
    }

    void move(Region& region) {
        Region arrived = std::move(arriving[&region]);
        std::erase_if(region.ops, [&](const Op& op) {
            const auto found =
                op.code == Opcode::declare ? variables.find(op.memory) : variables.end();
            if (found == variables.end()) return false;
            const Usage& variable = found->second;
            if (!variable.is_used_in_loop || variable.ways.empty()) return false;
            arriving[variable.ways.back()].ops.push_back(op);
            return true;
        });
        prepend(region, std::move(arrived));
        for (Op& op : region.ops) {
            for (Region& inner : op.regions) move(inner);
        }
    }

  private:
    void note_use(Usage& variable) {
        std::vector<Region*> ways;
        bool is_open = true;
        for (const auto& [code, region] : std::span(around).subspan(variable.depth)) {
            is_open = is_open && (code == Opcode::block || code == Opcode::branch);
            if (is_open) ways.push_back(region);
            variable.is_used_in_loop = variable.is_used_in_loop || code == Opcode::loop;
        }
        if (std::exchange(variable.is_used, true))
            ways.erase(std::ranges::mismatch(ways, variable.ways).in1, ways.end());
        variable.ways = std::move(ways);
    }

    const Symbols& symbols;
    std::vector<std::pair<Opcode, Region*>> around;
    std::unordered_map<MemoryId, Usage> variables;
    std::unordered_map<Region*, Region> arriving;
};

} // namespace

void narrow_scopes(Symbols& symbols, Function& function) {
    Narrower narrower(symbols);
    narrower.survey(function.body);
    narrower.move(function.body);
}

} // namespace bacon::passes
