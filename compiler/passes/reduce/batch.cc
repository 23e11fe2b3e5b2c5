#include "passes/reduce/batch.hh"

#include "ir/access.hh"
#include "passes/reduce/list_records.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int batch_bytes = 4096;
constexpr int largest_batched_record = 256;

int record_bytes_of(const Memory& list) { return tagged_bytes(list.element_bytes); }

/// Runs `fill` with the start of the slots, unless the list has no room for them.
void claim(Builder& b, MemoryId list, Value count,
           const std::function<void(const Address&)>& fill) {
    const Value slot = b.emit({.code = Opcode::runtime,
                               .operands = {count},
                               .memory = list,
                               .attribute = Call::device_claim_slots},
                              Scalar::i32);
    b.when(b.less(b.integer(-1), slot), [&] {
        const Value stride = b.integer(record_bytes_of(b.symbols.memory(list)), Scalar::i64);
        fill({.memory = list, .offset = b.multiply(b.convert(slot, Scalar::i64), stride)});
    });
}

void write_record(Builder& b, const Address& record, Value order, const Op& push) {
    b.store(record, order);
    const Values data = data_of(push);
    for (std::size_t i = 0; i < data.size(); ++i)
        b.store(displaced(b, record, word_bytes + push.offsets[i]), data[i]);
}

} // namespace

bool suits_batches(const Memory& list) { return record_bytes_of(list) <= largest_batched_record; }

void push_directly(Builder& builder, Value order, const Op& push) {
    claim(builder, push.memory, builder.integer(1),
          [&](const Address& record) { write_record(builder, record, order, push); });
}

Batch::Batch(Builder& builder, MemoryId list)
    : list(list), record_bytes(record_bytes_of(builder.symbols.memory(list))),
      capacity(batch_bytes / record_bytes),
      records(builder.symbols.add({.name = "batch", .element_bytes = batch_bytes})),
      length(builder.symbols.add({.name = "batch_length", .element_bytes = 4})) {
    builder.append({.code = Opcode::declare, .memory = records, .skips_zeroing = true});
    builder.declare(length);
}

void Batch::push(Builder& b, Value order, const Op& push) const {
    const Value waiting = b.load(b.start_of(length), Scalar::i32);
    write_record(b,
                 {.memory = records,
                  .offset = b.multiply(b.convert(waiting, Scalar::i64),
                                       b.integer(record_bytes, Scalar::i64))},
                 order, push);
    b.store(b.start_of(length), b.add(waiting, b.integer(1)));
    b.when(b.equal(waiting, b.integer(capacity - 1)), [&] { flush(b); });
}

void Batch::flush(Builder& b) const {
    const Value waiting = b.load(b.start_of(length), Scalar::i32);
    claim(b, list, waiting, [&](const Address& first) {
        const auto copy = [&](Value begin, Value end, int bytes) {
            b.count(begin, end, b.integer(bytes), [&](Value at) {
                // Bytes may alias whatever was stored.
                const Value data = b.load({.memory = records, .offset = at}, {Scalar::u8, bytes});
                b.store({.memory = list, .offset = b.add(first.offset, b.convert(at, Scalar::i64))},
                        data);
            });
        };
        const Value all = b.multiply(waiting, b.integer(record_bytes));
        const Value in_pairs = b.both(all, b.integer(-2 * word_bytes));
        copy(b.integer(0), in_pairs, 2 * word_bytes);
        copy(in_pairs, all, word_bytes);
    });
    b.store(b.start_of(length), b.integer(0));
}

} // namespace bacon::passes
