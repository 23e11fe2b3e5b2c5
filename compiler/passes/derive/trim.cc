#include "passes/derive/accesses.hh"
#include "passes/derive/stages.hh"

namespace bacon::passes::derive {
namespace {

class Trimmer {
  public:
    Trimmer(Symbols& symbols, const Reversal& reversal) : builder(symbols), reversal(reversal) {}

    void survey(const Region& region) {
        std::map<MemoryId, std::vector<const Op*>> users;
        for (const Op& op : region.ops) {
            for (const MemoryId memory : used_memories(builder.symbols, op))
                if (users.contains(memory)) users[memory].push_back(&op);
            if (op.code == Opcode::declare && reversal.adjoints.contains(op.memory))
                users[op.memory];
            if (op.code == Opcode::launch) continue;
            for (const Region& inner : op.regions) survey(inner);
        }
        for (const auto& [memory, ops] : users) {
            if (ops.empty()) continue;
            if (ops.front()->code == Opcode::launch) find_zeros(*ops.front(), memory);
            if (ops.back()->code == Opcode::launch) find_unread(*ops.back(), memory);
        }
    }

    void trim(Region& region) {
        std::vector<Op> kept;
        for (Op& op : region.ops) {
            if (unread.contains(&op)) continue;
            for (Region& inner : op.regions) trim(inner);
            kept.push_back(std::move(op));
        }
        region.ops = std::move(kept);
    }

    Substitution zeros;

  private:
    void find_zeros(const Op& launch, MemoryId memory) {
        const Accesses accesses(builder.symbols, launch);
        for (const Op* load : accesses.all(memory, Opcode::load))
            if (!accesses.may_see_any_store(*load))
                zeros[load->result()] = builder.zero(builder.type(load->result()));
    }

    void find_unread(const Op& launch, MemoryId memory) {
        const Accesses accesses(builder.symbols, launch);
        for (const Op* store : accesses.all(memory, Opcode::store)) {
            const auto sees = [&](const Op* load) { return accesses.may_see(*load, *store); };
            if (std::ranges::none_of(accesses.all(memory, Opcode::load), sees))
                unread.insert(store);
        }
        for (const Op* sum : accesses.all(memory, Opcode::reduce)) unread.insert(sum);
    }

    Builder builder;
    const Reversal& reversal;
    std::set<const Op*> unread;
};

} // namespace

void trim_adjoints(Symbols& symbols, Function& host, const Reversal& reversal) {
    Trimmer trimmer(symbols, reversal);
    trimmer.survey(host.body);
    trimmer.trim(host.body);
    substitute(host.body, trimmer.zeros);
}

} // namespace bacon::passes::derive
