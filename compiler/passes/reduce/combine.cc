#include "ir/access.hh"
#include "passes/reduce/list_records.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Enough to be worth handing to another core.
constexpr int slots_in_a_piece = 4096;

class CopyMerger : public Builder {
  public:
    CopyMerger(Symbols& symbols, const Reduction& reduction)
        : Builder(symbols), reduction(reduction) {
        where = reduction.where;
    }

    void allocate() {
        copies = reduction.list ? call(Call::grid_copies_for_list, {reduction.slots}, Scalar::i64)
                 : reduction.totals.empty()
                     ? call(Call::grid_copies, {integer(reduction.owned)}, Scalar::i64)
                     : call(Call::grid_totals, {}, Scalar::i64);
        declare(reduction.copies, {copies, reduction.slots});
    }

    void combine() {
        if (reduction.list) merge_list();
        if (reduction.list || !reduction.partial.sums_floats()) return combine(reduction.partial);
        const auto as = [&](const Partial& partial) {
            return [&](Label) {
                combine(partial);
                return Values{};
            };
        };
        branch(call(Call::grid_has_lanes, {}, Scalar::boolean), as(reduction.in_doubles),
               as(reduction.partial));
    }

  private:
    [[nodiscard]] Value wide(std::int64_t number) { return integer(number, Scalar::i64); }

    [[nodiscard]] Address record(Value copy, Value slot) {
        const Value index = add(multiply(copy, reduction.slots), slot);
        return {.memory = reduction.copies, .offset = multiply(index, wide(reduction.bytes()))};
    }

    void combine(const Partial& partial) {
        if (!can_share(partial)) return combine(partial, wide(0), reduction.slots);
        const Value length = wide(slots_in_a_piece);
        Op pieces{.code = Opcode::piece,
                  .operands = {divide(add(reduction.slots, wide(slots_in_a_piece - 1)), length)},
                  .label = symbols.new_label()};
        pieces.regions = {region_of(pieces.label, [&](Label) {
            const Value first =
                multiply(work_item(WorkItemIndex::global_id, 0, Scalar::i64), length);
            combine(partial, first, minimum(add(first, length), reduction.slots));
            return Values{};
        })};
        when(less(wide(0), reduction.slots), [&] { append(std::move(pieces)); });
    }

    /// Whether nothing can fault, and each slot's scalars lie within it.
    [[nodiscard]] bool can_share(const Partial& partial) const {
        bool can = partial.has_plain_operators();
        for (std::size_t i = 0; i < reduction.offsets.size(); ++i)
            can &= reduction.offsets[i] + reduction.plain.types()[i].scalar_bytes() <=
                   reduction.slot_bytes;
        return can;
    }

    void combine(const Partial& partial, Value first, Value end) {
        const auto for_each_state = [&](Value copy,
                                        const std::function<void(Value, const Values&)>& use) {
            count(first, end, wide(1), [&](Value slot) {
                const Values state = partial.load(*this, record(copy, slot));
                const bool must_skip =
                    copy == wide(0) ? !can_share(partial) : !partial.has_plain_operators();
                when(must_skip ? partial.is_present(*this, state) : boolean(true),
                     [&] { use(slot, state); });
            });
        };
        count(wide(1), copies, wide(1), [&](Value copy) {
            for_each_state(copy, [&](Value slot, const Values& state) {
                partial.merge_into(*this, record(wide(0), slot), state);
            });
        });
        for_each_state(wide(0), [&](Value slot, const Values& state) {
            apply_to_target(*this, reduction, partial, slot, state);
        });
    }

    void merge_list() {
        const Partial& partial = reduction.partial;
        const Value bytes = wide(symbols.memory(reduction.list).element_bytes);
        const Value length = emit({.code = Opcode::extent, .memory = reduction.list}, Scalar::i32);
        count(wide(0), multiply(convert(length, Scalar::i64), bytes), bytes, [&](Value offset) {
            const Address entry{.memory = reduction.list, .offset = offset};
            const Value slot = convert(load(entry, Scalar::i32), Scalar::i64);
            partial.merge_into(*this, record(wide(0), slot),
                               partial.load(*this, displaced(*this, entry, word_bytes)));
        });
    }

    const Reduction& reduction;
    Value copies;
};

} // namespace

void apply_to_target(Builder& b, const Reduction& reduction, const Partial& partial, Value slot,
                     const Values& state) {
    const Address start{.memory = reduction.target,
                        .offset = b.multiply(slot, b.integer(reduction.slot_bytes, Scalar::i64))};
    std::vector<Address> places;
    Values scalars;
    for (const int offset : reduction.offsets) {
        places.push_back(displaced(b, start, offset));
        scalars.push_back(b.load(places.back(), reduction.plain.types()[scalars.size()]));
    }
    const Values results = partial.applied(b, scalars, state);
    const Value is_present = partial.is_present(b, state);
    for (std::size_t i = 0; i < scalars.size(); ++i)
        b.store(places[i], b.select(is_present, results[i], scalars[i]));
}

void combine_reductions(Symbols& symbols, const Reductions& reductions, Host& host) {
    for (const Reduction& reduction : reductions) {
        CopyMerger merger(symbols, reduction);
        merger.extend(host.before, [&] { merger.allocate(); });
        merger.extend(host.after, [&] { merger.combine(); });
    }
}

} // namespace bacon::passes
