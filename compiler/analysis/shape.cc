#include "analysis/shape.hh"

namespace bacon::analysis {

using namespace ir;

namespace {

/// Whether the op would be slower, or might round otherwise, if its constants were unknown.
bool needs_its_constants(const Symbols& symbols, const Op& op) {
    switch (op.code) {
    case Opcode::multiply: return symbols.type(op.result()).is_integer();
    case Opcode::builtin: return !op.has(Builtin::fma);
    case Opcode::divide:
    case Opcode::remainder:
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::declare: return true;
    default: return false;
    }
}

class Describer {
  public:
    explicit Describer(const Symbols& symbols) : symbols(symbols) {}

    Shape shape;

    void describe(Op& op) {
        shape.ops.push_back(&op);
        add(op.code, op.rank, op.number, op.skips_zeroing, op.operands.size(), op.regions.size());
        if (op.code != Opcode::loop) {
            std::visit([&](const auto& attribute) { describe_attribute(attribute); }, op.attribute);
        }
        add(op.has(LoopMode::unrolled), op.label ? place_among(labels, op.label) : -1);
        if (op.code == Opcode::shuffle)
            std::ranges::copy(op.offsets, std::back_inserter(shape.key));
        describe_memory(op);
        describe_uses(op);
        for (Region& region : op.regions) {
            define(region.parameters);
            add(region.ops.size());
            for (Op& inner : region.ops) describe(inner);
        }
        define(op.results);
    }

  private:
    enum class Use : std::uint8_t { own, input, constant };

    void add(auto... parts) { (shape.key.push_back(static_cast<std::int64_t>(parts)), ...); }

    template <class Name>
    static int place_among(std::unordered_map<Name, int>& met, Name name) {
        return met.try_emplace(name, static_cast<int>(met.size())).first->second;
    }

    template <class Kind>
    void describe_attribute(const Kind& attribute) {
        if constexpr (std::is_enum_v<Kind>) add(attribute);
        if constexpr (std::is_same_v<Kind, Format>) {
            add(attribute.text.size());
            for (const unsigned char letter : attribute.text) add(letter);
        }
    }

    void describe_memory(const Op& op) {
        if (!op.memory) return add(-1);
        const Memory& memory = symbols.memory(op.memory);
        add(memory.space, memory.choices.empty());
        add(memory.space == Space::table ? op.memory.index : place_among(memories, op.memory));
        if (op.code == Opcode::declare) add(memory.element_bytes);
    }

    void describe_uses(Op& op) {
        const auto order = [&](Value value) {
            const auto found = values.find(value);
            return found == values.end() ? INT32_MAX : found->second;
        };
        const bool swaps = commutes(op.code) && order(op.operands[1]) < order(op.operands[0]);
        for (std::size_t i = 0; i < op.operands.size(); ++i)
            describe_use(op, op.operands[swaps ? 1 - i : i]);
        add(static_cast<bool>(op.mask));
        if (op.mask) describe_use(op, op.mask);
    }

    void describe_use(const Op& op, Value& use) {
        if (const auto own = values.find(use); own != values.end())
            return add(Use::own, own->second);
        if (symbols.constant(use) && needs_its_constants(symbols, op))
            return add(Use::constant, use.index);
        add(Use::input, symbols.type(use).scalar, symbols.type(use).width);
        shape.inputs.push_back(&use);
    }

    void define(const Values& defined) {
        add(defined.size());
        for (const Value value : defined)
            add(place_among(values, value), symbols.type(value).scalar, symbols.type(value).width);
    }

    const Symbols& symbols;
    std::unordered_map<Value, int> values;
    std::unordered_map<Label, int> labels;
    std::unordered_map<MemoryId, int> memories;
};

} // namespace

Shape shape_of(const Symbols& symbols, Op& root) {
    Describer describer(symbols);
    describer.describe(root);
    return std::move(describer.shape);
}

} // namespace bacon::analysis
