// The launch that merges copies on a device. A few work-items share each slot: each merges every
// n-th copy, they combine what they have as a tree, and the first updates the target.
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/reduce/list_records.hh"
#include "passes/reduce/on_device.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A user's function may fault. That ends only one merge, since barriers follow.
class FaultCatcher : public Rewriter {
  public:
    FaultCatcher(Symbols& symbols, Label merge) : Rewriter(symbols), merge(merge) {}

  private:
    void visit(Op op) override {
        if (op.code != Opcode::fault) return keep(std::move(op));
        record_fault(*this, op, {integer(-1), integer(-1), integer(-1)});
        exit(merge);
    }

    Label merge;
};

class MergingItem : public Builder {
  public:
    using Builder::Builder;

    /// In the order in which `Call::merge` passes them.
    [[nodiscard]] Values arguments() const {
        return {number, span, first, parts, copies, slots, entries};
    }

    [[nodiscard]] Function function(const Reductions& reductions) {
        const Label end = symbols.new_label();
        return {region_of(end,
                          [&](Label) {
                              find_slot();
                              for (int i = 0; Reduction reduction : reductions) {
                                  where = reduction.where;
                                  reduction.slots = slots;
                                  when(equal(number, integer(i++)), [&] { merge(reduction); });
                              }
                              return Values{};
                          }),
                end};
    }

  private:
    [[nodiscard]] Value argument(const char* name) {
        const Value value = symbols.new_value(Scalar::i32);
        symbols.names[value] = name;
        return value;
    }

    /// Neighbours take neighbouring slots. The device may have made the group smaller.
    void find_slot() {
        const auto wide = [&](Value value) { return convert(value, Scalar::i64); };
        const Value size = work_item(WorkItemIndex::local_size, 0);
        const Value own = work_item(WorkItemIndex::local_id, 0);
        members = minimum(parts, size);
        const Value width = divide(size, members);
        member = divide(own, width);
        const Value turn =
            add(multiply(work_item(WorkItemIndex::group_id, 0, Scalar::i64), wide(width)),
                wide(apply(Opcode::remainder, {own, width})));
        const Value place = add(multiply(turn, wide(span)), wide(first));
        has_slot = less(place, wide(slots));
        slot = convert(place, Scalar::i32);
    }

    void merge(const Reduction& reduction) {
        const Partial& partial = reduction.partial;
        const auto if_present = [&](const Address& record, const auto& use) {
            const Values state = partial.load(*this, record);
            when(partial.is_present(*this, state), [&] { catching_faults([&] { use(state); }); });
        };
        const auto merge_into = [&](const Address& total, const Address& record) {
            if_present(record, [&](const Values& more) { partial.merge_into(*this, total, more); });
        };
        const Address own = reduction.record(*this, member, slot);
        when(has_slot, [&] {
            const MemoryId total = symbols.add({.name = "total", .element_bytes = partial.bytes()});
            declare(total);
            for_each_record(reduction,
                            [&](const Address& record) { merge_into(start_of(total), record); });
            partial.store(*this, own, partial.load(*this, start_of(total)));
        });
        combine_in_group(*this, member, members, [&](Value other) {
            when(has_slot, [&] { merge_into(own, reduction.record(*this, other, slot)); });
        });
        when(both(has_slot, equal(member, integer(0))), [&] {
            if_present(own, [&](const Values& state) {
                apply_to_target(*this, reduction, partial, convert(slot, Scalar::i64), state);
            });
        });
    }

    /// This work-item's share of the slot's partial results.
    void for_each_record(const Reduction& reduction,
                         const std::function<void(const Address&)>& use) {
        if (!reduction.list) {
            return count(member, copies, members,
                         [&](Value copy) { use(reduction.record(*this, copy, slot)); });
        }
        const auto wide = [&](Value value) { return convert(value, Scalar::i64); };
        count(add(first_entry(reduction.list, slot), wide(member)),
              first_entry(reduction.list, add(slot, integer(1))), wide(members), [&](Value index) {
                  use(displaced(*this, entry(reduction.list, index), word_bytes));
              });
    }

    [[nodiscard]] Address entry(MemoryId list, Value index) {
        return {.memory = list,
                .offset =
                    multiply(index, integer(symbols.memory(list).element_bytes, Scalar::i64))};
    }

    /// A `long`: how many entries are for lower slots.
    [[nodiscard]] Value first_entry(MemoryId list, Value wanted) {
        const Value one = integer(1, Scalar::i64);
        return loop({zero(Scalar::i64), convert(entries, Scalar::i64)},
                    [&](Label found, const Values& ends) {
                        when(equal(ends[0], ends[1]), [&] { exit(found, {ends[0]}); });
                        const Value middle =
                            apply(Opcode::shift_right, {add(ends[0], ends[1]), one});
                        const Value is_lower = less(load(entry(list, middle), Scalar::i32), wanted);
                        return Values{select(is_lower, add(middle, one), ends[0]),
                                      select(is_lower, ends[1], middle)};
                    })
            .front();
    }

    void catching_faults(const std::function<void()>& fill) {
        const Label label = symbols.new_label();
        Region code = region_of(label, [&](Label) {
            fill();
            return Values{};
        });
        FaultCatcher(symbols, label).run(code);
        append({.code = Opcode::block, .regions = {std::move(code)}, .label = label});
    }

    const Value number = argument("target"), span = argument("span"), first = argument("first"),
                parts = argument("parts"), copies = argument("copies"), slots = argument("slots"),
                entries = argument("entries");
    Value members, member, slot, has_slot;
};

/// How many slots the scalars of one update lie in.
std::int64_t span_of(const Reduction& reduction) {
    std::int64_t end = 0;
    for (std::size_t i = 0; i < reduction.offsets.size(); ++i)
        end = std::max<std::int64_t>(end, reduction.offsets[i] +
                                              reduction.plain.types()[i].scalar_bytes());
    return (end - 1) / reduction.slot_bytes + 1;
}

/// One at a time, since two may update the same element.
void queue_merges(Builder& b, const Launch& launch, const Reductions& reductions) {
    const auto length_of = [&](MemoryId memory) {
        return memory ? b.emit({.code = Opcode::extent, .memory = memory}, Scalar::i32)
                      : b.integer(0);
    };
    for (int i = 0; const Reduction& reduction : reductions) {
        b.call(Call::call_merge,
               {b.integer(launch.number), b.integer(i++), b.integer(span_of(reduction)),
                length_of(reduction.copies), b.convert(reduction.slots, Scalar::i32),
                length_of(reduction.list)});
    }
}

} // namespace

CompiledLaunch merge_on_device(Symbols& symbols, const Launch& launch, const Reductions& reductions,
                               Host& host) {
    Builder b(symbols);
    b.where = launch.where;
    std::vector<Op> on_host = std::exchange(host.after, {});
    b.extend(host.after, [&] {
        b.branch(
            b.call(Call::grid_spares_host, {}, Scalar::boolean),
            [&](Label) {
                b.when(b.less(b.integer(0), b.call(Call::grid_launches, {}, Scalar::i32)),
                       [&] { queue_merges(b, launch, reductions); });
                return Values{};
            },
            [&](Label) {
                for (Op& op : on_host) b.append(std::move(op));
                return Values{};
            });
    });

    CompiledLaunch merge{.rank = launch.written_rank, .is_step = launch.is_one_of_many};
    Variant& variant = merge.variants.emplace_back(
        Variant{.symbols = symbols, .tiling = {.work = Work::instance_in_group}});
    const auto take = [&](MemoryId memory, bool is_written) {
        if (!memory || std::ranges::count(merge.buffers, memory, &Buffer::memory) > 0) return;
        variant.symbols.memory(memory).space = Space::global;
        merge.buffers.push_back({memory, true, is_written});
    };
    for (const Reduction& reduction : reductions) {
        take(reduction.target, true);
        take(reduction.copies, true);
        take(reduction.list, false);
    }
    MergingItem item(variant.symbols);
    item.where = launch.where;
    variant.work_item = item.function(reductions);
    merge.arguments = item.arguments();
    return merge;
}

} // namespace bacon::passes
