// Data that picks one of a few slots would have lanes update them in turn. If every instance adds
// to all of those slots instead, and mostly adds nothing, each has a total in registers.
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Of a whole launch. Each costs a comparison and an addition, and takes a register.
constexpr int most_totals = 12;

struct Choice {
    int dimension;
    int slots;
    Combiner combiner;
};

std::optional<Choice> choice_in(const Symbols& symbols, const analysis::Strides& strides,
                                const Op& reduce, bool is_in_loop) {
    const auto code = Partial(symbols, reduce, Sums::plain).single_operator();
    const auto combiner = code ? named<Combiner>(name_of(*code)) : std::nullopt;
    const Address address = address_of(reduce);
    if (!combiner || !symbols.constant(address.offset)) return std::nullopt;
    std::optional<Choice> choice;
    for (int i = 0; i < reduce.rank; ++i) {
        const auto sources =
            analysis::sources_of(symbols, strides.definitions, {address.indices[i]});
        const bool moves =
            is_in_loop || (strides.dependence.of(address.indices[i]) & analysis::only(0)) != 0;
        if (sources.opaque.empty() && (is_in_loop || !moves)) continue;
        const auto is_loaded = [&](Value source) {
            return strides.definitions.of(source) != nullptr;
        };
        const std::int64_t slots = symbols.integer(address.extents[i]).value_or(0);
        if (choice || !moves || slots < 2 || slots > most_totals ||
            std::ranges::none_of(sources.opaque, is_loaded))
            return std::nullopt;
        choice = {i, static_cast<int>(slots), *combiner};
    }
    return choice;
}

void find_choices(const Symbols& symbols, const analysis::Strides& strides, const Region& region,
                  bool is_in_loop, std::map<Label, Choice>& choices) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::reduce) {
            if (const auto choice = choice_in(symbols, strides, op, is_in_loop))
                choices.emplace(op.label, *choice);
            continue;
        }
        for (const Region& inner : op.regions)
            find_choices(symbols, strides, inner, is_in_loop || op.code == Opcode::loop, choices);
    }
}

class SlotUnroller : public Rewriter {
  public:
    SlotUnroller(Symbols& symbols, const std::map<Label, Choice>& choices, Notes& notes)
        : Rewriter(symbols), choices(choices), notes(notes) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::reduce || !choices.contains(op.label)) return keep(std::move(op));
        const Choice& choice = choices.at(op.label);
        where = op.where;
        notes.add(where, Note::few_slots, symbols.memory(op.memory).name);
        Address address = address_of(op);
        const Value picked = address.indices[choice.dimension];
        const Value term = data_of(op).front();
        for (int slot = 0; slot < choice.slots; ++slot) {
            const Value index = address.indices[choice.dimension] = integer(slot, type(picked));
            const Value own =
                select(equal(picked, index), term, identity(choice.combiner, type(term)));
            Substitution names;
            Op update = clone(symbols, op, names);
            update.operands = make_access(Opcode::reduce, address, {own}).operands;
            std::get<Operator>(update.attribute).was_atomic = false;
            append(std::move(update));
        }
    }

    const std::map<Label, Choice>& choices;
    Notes& notes;
};

} // namespace

void total_each_slot(Symbols& symbols, Launch& launch, Notes& notes) {
    Region& body = launch.general.body;
    if (!launch.group.empty() || !contains(body, Opcode::reduce)) return;
    std::map<Label, Choice> choices;
    find_choices(symbols, {symbols, body}, body, false, choices);
    int totals = 0;
    for (const auto& [statement, choice] : choices) totals += choice.slots;
    if (totals > 0 && totals <= most_totals) SlotUnroller(symbols, choices, notes).run(body);
}

} // namespace bacon::passes
