// SETUP often reads a total only to pass it to the next step, perhaps after some arithmetic. Where
// the device has the total, it keeps a copy, and the simt variant does that arithmetic itself.
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int place_bytes = 8;
/// With those that `capture` allows, they fit in the 1024 bytes that OpenCL promises.
constexpr std::size_t most_extra_arguments = 16;

/// A load that the host may leave to the device.
struct Deferral {
    int place;      ///< In `Program::deferred`.
    Value is_taken; ///< Whether it has.
};
using Deferrals = std::map<Value, Deferral>;

/// What some arguments of a launch are computed from.
struct Slice {
    std::vector<int> arguments; ///< Their places in `CompiledLaunch::arguments`.
    Values loads;
    Values others;
    std::vector<Op> ops;
};

class Finder {
  public:
    Finder(const Program& program, bool is_exact)
        : program(program), symbols(program.kernel.symbols), definitions(program.kernel.host.body),
          is_exact(is_exact) {
        for (const CompiledLaunch& launch : program.launches) {
            note_writes(launch);
            for (const CompiledLaunch& merge : launch.merge) note_writes(merge);
        }
        find_needs(program.kernel.host.body);
        // Whatever this makes the host compute can add to the others' arguments.
        for (std::size_t before = 0; std::exchange(before, needed.size()) != needed.size();) {
            walk(program.kernel.host.body, [&](const Op& op) {
                if (op.code != Opcode::launch) return;
                const Slice slice = slice_of(op);
                if (2 * slice.loads.size() + slice.others.size() <= most_extra_arguments) return;
                for (const Value operand : op.operands) need(operand);
            });
        }
    }

    [[nodiscard]] Slice slice_of(const Op& launch) const {
        Slice slice;
        std::set<Value> seen;
        const std::span arguments =
            std::span(launch.operands).subspan(program.launches[launch.number].specialised.size());
        for (int i = 0; i < std::ssize(arguments); ++i) {
            if (!is_late(arguments[i])) continue;
            slice.arguments.push_back(i);
            collect(arguments[i], slice, seen);
        }
        return slice;
    }

  private:
    void note_writes(const CompiledLaunch& launch) {
        for (const Buffer& buffer : launch.buffers)
            if (buffer.is_written) written.insert(buffer.memory);
    }

    void find_needs(const Region& region) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::launch)
                need_fixed_operands(op);
            else if (!can_move(op))
                for_each_use(op, [&](Value use) { need(use); });
            // A launch's reach matters only to line buffers and clusters, which defer nothing.
            const Op* test =
                op.code == Opcode::branch ? definitions.of(op.operands.front()) : nullptr;
            if (test != nullptr &&
                (test->has(Call::reach_open) || test->has(Call::reach_is_shared)))
                continue;
            for (const Region& inner : op.regions) find_needs(inner);
        }
    }

    /// A CPU's driver runs a launch with groups as simd.
    void need_fixed_operands(const Op& launch) {
        const CompiledLaunch& compiled = program.launches[launch.number];
        const std::size_t fixed = compiled.specialised.size();
        for (std::size_t i = 0; i < launch.operands.size(); ++i) {
            if (compiled.has_groups || i < fixed ||
                compiled.roles.contains(compiled.arguments[i - fixed]))
                need(launch.operands[i]);
        }
    }

    void need(Value value) {
        const Op* op = definitions.of(value);
        late.clear();
        if (!needed.insert(value).second || op == nullptr || !can_move(*op)) return;
        for (const Value operand : op->operands) need(operand);
    }

    /// Whether a device that has its operands' types computes it as the host would.
    [[nodiscard]] bool can_move(const Op& op) const {
        if (kind_of(op.code) != OpKind::arithmetic) return false;
        const Type result = symbols.type(op.result());
        switch (op.code) {
        case Opcode::remainder: return false;
        case Opcode::divide: return result.is_float() && !is_exact;
        case Opcode::builtin: return op.has(Builtin::fabs) || (op.has(Builtin::sqrt) && !is_exact);
        case Opcode::select:
        case Opcode::reinterpret: return result != Scalar::f64;
        case Opcode::convert:
            return result != Scalar::f64 &&
                   !(result.is_integer() && symbols.type(op.operands[0]).is_float());
        default: return true;
        }
    }

    /// Whether it may be computed from what only the device has.
    [[nodiscard]] bool is_late(Value value) const {
        const Op* op = definitions.of(value);
        if (op == nullptr || needed.contains(value)) return false;
        if (const auto known = late.find(value); known != late.end()) return known->second;
        if (op->code != Opcode::load) {
            return late[value] =
                       can_move(*op) && std::ranges::any_of(op->operands, [&](Value operand) {
                           return is_late(operand);
                       });
        }
        // Only a device that has doubles can have written any.
        return written.contains(op->memory) ||
               (symbols.memory(op->memory).is_view && symbols.type(value) != Scalar::f64);
    }

    void collect(Value value, Slice& slice, std::set<Value>& seen) const {
        if (symbols.constant(value) || !seen.insert(value).second) return;
        if (!is_late(value)) return slice.others.push_back(value);
        const Op& op = *definitions.of(value);
        if (op.code == Opcode::load) return slice.loads.push_back(value);
        for (const Value operand : op.operands) collect(operand, slice, seen);
        slice.ops.push_back(op);
    }

    const Program& program;
    const Symbols& symbols;
    Definitions definitions;
    bool is_exact;
    std::set<MemoryId> written;
    std::set<Value> needed; ///< By the host itself.
    mutable std::map<Value, bool> late;
};

/// Gives a launch more arguments, and has its simt variant compute a slice from them.
class Extender {
  public:
    Extender(Program& program, Op& launch)
        : host(program.kernel.symbols), deferred(program.deferred), launch(launch),
          compiled(program.launches[launch.number]), b(compiled.variants[simt].symbols) {
        b.where = launch.where;
    }

    void add(const Slice& slice, const Deferrals& deferrals) {
        const Values operands(launch.operands.begin() + std::ssize(compiled.specialised),
                              launch.operands.end());
        for (const Value load : slice.loads) {
            pass(load);
            pass(deferrals.at(load).is_taken);
        }
        for (const Value other : slice.others) pass(other);
        compiled.buffers.push_back({.memory = deferred, .is_read = true});
        for (Symbols* symbols : all_symbols()) {
            symbols->memories.resize(deferred.index);
            static_cast<void>(symbols->add(host.memory(deferred)));
        }

        Values given;
        given.reserve(slice.arguments.size());
        for (const int i : slice.arguments) given.push_back(compiled.arguments[i]);
        Values computed;
        Region prologue = b.region([&] {
            Value any = b.boolean(false);
            for (const Value load : slice.loads)
                any = b.either(any, own(deferrals.at(load).is_taken));
            const auto again = [&](Label) {
                for (const Value load : slice.loads) fetch(load, deferrals.at(load));
                for (const Op& op : slice.ops) compute(op);
                Values results;
                for (const int i : slice.arguments) results.push_back(own(operands[i]));
                return results;
            };
            computed = b.branch(any, again, [&](Label) { return given; });
        });
        Substitution replacements;
        for (std::size_t i = 0; i < given.size(); ++i) replacements[given[i]] = computed[i];
        Region& body = compiled.variants[simt].work_item.body;
        substitute(body, replacements);
        prepend(body, std::move(prologue));
    }

  private:
    [[nodiscard]] std::vector<Symbols*> all_symbols() {
        std::vector<Symbols*> all;
        all.reserve(compiled.variants.size() + compiled.long_variants.size());
        for (Variant& variant : compiled.variants) all.push_back(&variant.symbols);
        for (auto& [lanes, variant] : compiled.long_variants) all.push_back(&variant.symbols);
        return all;
    }

    /// An argument is one value in all the variants, each of which has made values of its own.
    void pass(Value value) {
        const auto place = std::ranges::find(launch.operands, value) - launch.operands.begin() -
                           std::ssize(compiled.specialised);
        if (place >= 0 && place < std::ssize(compiled.arguments)) {
            known[value] = compiled.arguments[place];
            return;
        }
        Value argument{0};
        for (const Symbols* symbols : all_symbols())
            argument.index = std::max(argument.index, symbols->value_count());
        for (Symbols* symbols : all_symbols())
            while (symbols->new_value(host.type(value)) != argument) {
            }
        launch.operands.push_back(value);
        compiled.arguments.push_back(known[value] = argument);
    }

    [[nodiscard]] Value own(Value value) {
        const auto constant = host.constant(value);
        return constant ? b.symbols.value_of(*constant) : known.at(value);
    }

    void fetch(Value load, const Deferral& deferral) {
        const auto from_device = [&](Label) {
            return Values{b.load(b.start_of(deferred, deferral.place), host.type(load))};
        };
        known[load] = b.branch(own(deferral.is_taken), from_device, [&](Label) {
                           return Values{own(load)};
                       }).front();
    }

    void compute(Op op) {
        const Value result = op.result();
        op.results.clear();
        for (Value& operand : op.operands) operand = own(operand);
        const Values& terms = op.operands;
        // The host fuses none.
        known[result] = op.code == Opcode::multiply_add
                            ? b.add(b.multiply(terms[0], terms[1]), terms[2])
                            : b.emit(op, host.type(result));
    }

    const Symbols& host;
    MemoryId deferred;
    Op& launch;
    CompiledLaunch& compiled;
    Builder b;
    Substitution known; ///< The variant's values for the host's.
};

class LoadSkipper : public Rewriter {
  public:
    LoadSkipper(Symbols& symbols, const Deferrals& deferrals)
        : Rewriter(symbols), deferrals(deferrals) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::load || !deferrals.contains(op.result())) return keep(std::move(op));
        const Value value = op.result();
        const Deferral& deferral = deferrals.at(value);
        where = op.where;
        append({.code = Opcode::runtime,
                .operands = {byte_offset(*this, address_of(op)),
                             integer(type(value).scalar_bytes()), integer(deferral.place)},
                .results = {deferral.is_taken},
                .memory = op.memory,
                .attribute = Call::deferred_take});
        const auto on_host = [&](Label) { return Values{load(address_of(op), type(value))}; };
        replace(value,
                branch(
                    deferral.is_taken, [&](Label) { return Values{zero(type(value))}; }, on_host)
                    .front());
    }

    const Deferrals& deferrals;
};

/// Each mention of a total is a load, and each load would take arguments of its own.
class LoadMerger : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    void visit(Op op) override {
        if (is_pure(op)) return keep(std::move(op));
        if (op.code != Opcode::load || symbols.memory(op.memory).space != Space::variable) {
            recent.clear();
            keep(std::move(op));
            return recent.clear();
        }
        for (const Op& earlier : recent) {
            if (earlier.memory == op.memory && earlier.operands == op.operands &&
                type(earlier.result()) == type(op.result()))
                return replace(op.result(), earlier.result());
        }
        recent.push_back(op);
        keep(std::move(op));
    }

    std::vector<Op> recent; ///< Since the last op with an effect, such as a region's end.
};

/// It has the same number in every variant.
MemoryId add_deferred_memory(Program& program, int bytes) {
    Symbols& symbols = program.kernel.symbols;
    std::size_t count = symbols.memories.size();
    for (const CompiledLaunch& launch : program.launches) {
        for (const Variant& variant : launch.variants)
            count = std::max(count, variant.symbols.memories.size());
        for (const auto& [lanes, variant] : launch.long_variants)
            count = std::max(count, variant.symbols.memories.size());
    }
    symbols.memories.resize(count);
    return symbols.add({.name = "deferred", .space = Space::global, .element_bytes = bytes});
}

} // namespace

void defer_loads(Program& program, bool is_exact) {
    Symbols& symbols = program.kernel.symbols;
    LoadMerger(symbols).run(program.kernel.host.body);
    std::vector<std::pair<Op*, Slice>> slices;
    Deferrals deferrals;
    const Finder finder(program, is_exact);
    for (Op* launch : launches_of(program.kernel.host)) {
        Slice slice = finder.slice_of(*launch);
        for (const Value load : slice.loads) {
            const int place = place_bytes * static_cast<int>(deferrals.size());
            if (!deferrals.contains(load))
                deferrals[load] = {place, symbols.new_value(Scalar::boolean)};
        }
        if (!slice.loads.empty()) slices.emplace_back(launch, std::move(slice));
    }
    if (slices.empty()) return;
    program.deferred =
        add_deferred_memory(program, place_bytes * static_cast<int>(deferrals.size()));
    for (const auto& [launch, slice] : slices) Extender(program, *launch).add(slice, deferrals);
    LoadSkipper(symbols, deferrals).run(program.kernel.host.body);
}

} // namespace bacon::passes
