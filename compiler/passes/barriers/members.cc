#include "ir/rewriter.hh"
#include "passes/barriers/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Placer : public Rewriter {
  public:
    Placer(Symbols& symbols, const Values& sizes) : Rewriter(symbols), sizes(sizes) {}

  private:
    struct Position {
        Value size, group, member;
    };

    void visit(Op op) override {
        if (op.code == Opcode::axis) return replace(op.result(), split(op.number));
        const auto found = is_pure(op) && op.operands.size() == 2 ? positions.find(op.operands[0])
                                                                  : positions.end();
        if (found == positions.end()) return keep(std::move(op));
        const auto [size, group, member] = found->second;
        const Value other = op.operands[1];
        if (op.operands[0] == member) {
            const auto limit = symbols.integer(size);
            const bool fits = other == size || (limit && symbols.integer(other) >= limit);
            if (op.code == Opcode::in_range && fits) return replace(op.result(), boolean(true));
        } else if (other == size && (op.code == Opcode::divide || op.code == Opcode::remainder)) {
            return replace(op.result(), op.code == Opcode::divide ? group : member);
        }
        keep(std::move(op));
    }

    [[nodiscard]] Value split(std::int64_t axis) {
        Position position{sizes[axis], emit({.code = Opcode::tile, .number = axis}, Scalar::i32),
                          integer(0)};
        if (symbols.integer(position.size) != 1) {
            position.member = emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
            positions[position.member] = position;
        }
        const Value index = add(multiply(position.group, position.size), position.member);
        positions[index] = position;
        return index;
    }

    const Values& sizes;
    std::map<Value, Position> positions; ///< By the index in the range, and by that in the group.
};

} // namespace

void place_members(Symbols& symbols, Launch& launch) {
    Placer(symbols, launch.group).run(launch.general.body);
}

} // namespace bacon::passes
