#include "ir/rewriter.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// OpenCL promises 1024 bytes of arguments, and arrays and the grid need some of them.
constexpr std::size_t most_scalar_arguments = 64;

/// Moves loads from fixed places in the host's variables to the host.
class Capturer : public Rewriter {
  public:
    Capturer(Symbols& symbols, const Launch& launch, Host& host)
        : Rewriter(symbols), host(host), variables(host_variables(symbols, launch.general.body)) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::load || op.rank != 0 || !variables.contains(op.memory)) {
            return keep(std::move(op));
        }
        const Memory& memory = symbols.memory(op.memory);
        const Type loaded = type(op.result());
        const auto offset = symbols.integer(op.operands.front());
        if (!offset || *offset < 0 || memory.rank != 0 || loaded.is_vector() ||
            *offset > memory.element_bytes - loaded.scalar_bytes()) {
            return keep(std::move(op));
        }
        const auto [known, is_new] =
            moved.try_emplace({op.memory, *offset, loaded.scalar}, op.result());
        if (!is_new) return replace(op.result(), known->second);
        host.before.push_back(std::move(op));
    }

    Host& host;
    std::set<MemoryId> variables;
    std::map<std::tuple<MemoryId, std::int64_t, Scalar>, Value> moved;
};

/// Passes the excess through memory. Integers come first, since the host's proofs are about them.
void bundle_excess(Symbols& symbols, Launch& launch, Host& host) {
    const std::set<Value> free = free_values(symbols, launch.general.body);
    if (free.size() <= most_scalar_arguments) return;
    Values scalars(free.begin(), free.end());
    std::stable_partition(scalars.begin(), scalars.end(),
                          [&](Value v) { return symbols.type(v).is_integer(); });
    scalars.erase(scalars.begin(), scalars.begin() + most_scalar_arguments);
    const int slot_bytes = 8;
    const MemoryId bundle =
        symbols.add({.name = "arguments",
                     .space = Space::global,
                     .element_bytes = slot_bytes * static_cast<int>(scalars.size()),
                     .where = launch.where});
    Builder builder(symbols);
    Substitution loaded;
    builder.extend(host.before, [&] { builder.declare(bundle); });
    Region prologue = builder.region([&] {
        for (const Value scalar : scalars) {
            const Address slot = builder.start_of(bundle, slot_bytes * std::ssize(loaded));
            host.before.push_back(make_access(Opcode::store, slot, {scalar}));
            loaded[scalar] = builder.load(slot, symbols.type(scalar));
        }
    });
    walk(launch.general.body, [&](Op& op) {
        if (op.code == Opcode::declare) return;
        for_each_use(op, [&](Value& use) { use = substituted(loaded, use); });
    });
    prepend(launch.general.body, std::move(prologue));
}

} // namespace

void capture(Symbols& symbols, Launch& launch, Host& host) {
    Capturer(symbols, launch, host).run(launch.general.body);
    for (const MemoryId variable : host_variables(symbols, launch.general.body)) {
        symbols.memory(variable).space = Space::global;
    }
    bundle_excess(symbols, launch, host);
}

} // namespace bacon::passes
