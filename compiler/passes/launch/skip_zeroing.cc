#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "ir/builder.hh"
#include "passes/launch/dense_stores.hh"
#include "passes/launch/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Along one axis of an array: one index, or with an `end`, all from `first` up to that. With a
/// `scale`, these count from that many times the instance's place along an axis of the range.
struct Span {
    Value first;
    Value end;
    Value scale;
    int axis = 0;

    friend bool operator==(const Span&, const Span&) = default;
    friend bool operator<(const Span& a, const Span& b) {
        return std::tie(a.first, a.end, a.scale, a.axis) <
               std::tie(b.first, b.end, b.scale, b.axis);
    }
};
/// One span for each axis, or one for all of the elements in a row.
using Box = std::vector<Span>;
using Bytes = std::uint64_t;
/// Which bytes of each element of a box an instance has stored.
using Stored = std::map<Box, Bytes>;

/// Follows what an instance has stored to one array, on every path to its end.
class Coverage {
  public:
    Coverage(Symbols& symbols, const Launch& launch, const analysis::Strides& strides,
             const Op& declaration)
        : symbols(symbols), strides(strides), declaration(declaration),
          zero(symbols.value_of(Constant::of_integer(Scalar::i32, 0))) {
        const int bytes = symbols.memory(declaration.memory).element_bytes;
        if (bytes >= 64) return;
        follow(launch.general.body, {});
        for (const auto& [box, stored] : at_exits[launch.general.label]) {
            if (stored == (Bytes{1} << bytes) - 1 && !reads_zeros) boxes.push_back(box);
        }
    }

    std::vector<Box> boxes; ///< Whose elements it has filled. None if it may read any other.

  private:
    void follow(const Region& region, Stored stored) {
        for (const Op& op : region.ops) {
            if (is_access(op)) note(op, stored);
            if (op.code == Opcode::exit || op.code == Opcode::repeat)
                intersect(op.code == Opcode::exit ? at_exits : at_repeats, op.label, stored);
            for (const Region& inner : op.regions) follow(inner, stored);
            if (!is_construct(op)) continue;
            stored = at_exits[op.label];
            if (op.code == Opcode::loop) add_trips(op, stored);
        }
    }

    static void intersect(std::map<Label, Stored>& all, Label label, const Stored& stored) {
        for (auto& [box, bytes] : all.try_emplace(label, stored).first->second)
            bytes &= stored.contains(box) ? stored.at(box) : 0;
    }

    void note(const Op& access, Stored& stored) {
        if (std::ranges::count(memories_behind(symbols, access.memory), declaration.memory) == 0)
            return;
        const Address address = access.rank > 0 ? address_of(access) : as_flat(address_of(access));
        const bool has_own_shape = address.extents == declaration.operands ||
                                   (access.rank == 0 && !address.indices.empty());
        const Bytes bytes = has_own_shape && access.memory == declaration.memory
                                ? bytes_of(access, address.offset)
                                : 0;
        Box box;
        for (const Value index : address.indices) box.push_back(span_of(index));
        if (access.code == Opcode::store) {
            if (bytes != 0) add(stored, box, bytes);
            return;
        }
        const auto covers = [&](const auto& entry) {
            if (entry.first.size() != box.size()) return false;
            for (std::size_t i = 0; i < box.size(); ++i) {
                if (entry.first[i] != box[i] && (is_flat(box) || entry.first[i] != whole(i)))
                    return false;
            }
            return (bytes & ~entry.second) == 0;
        };
        reads_zeros |=
            access.code != Opcode::load || bytes == 0 || std::ranges::none_of(stored, covers);
    }

    [[nodiscard]] Value constant(std::int64_t number) const {
        return symbols.value_of(Constant::of_integer(Scalar::i32, number));
    }

    /// Takes `2 * $col + 1` and `n * $col + k` apart.
    [[nodiscard]] Span span_of(Value index) {
        analysis::Linear rest = strides.form(index);
        // Each side of a branch may have its own value for `$row`.
        if (rest.terms.empty() && rest.has_axes())
            index = positions.try_emplace(rest, index).first->second;
        Span span;
        for (int axis = 0; axis < 3 && !span.scale; ++axis) {
            if (rest.axes[axis] > 1)
                span = {.scale = constant(std::exchange(rest.axes[axis], 0)), .axis = axis};
        }
        for (const auto& [term, factor] : strides.form(index).terms) {
            const Op* product =
                factor == 1 ? strides.definitions.of(term, Opcode::multiply) : nullptr;
            for (int side = 0; side < 2 && product != nullptr && !span.scale; ++side) {
                const Op* axis = strides.definitions.of(product->operands[side], Opcode::axis);
                if (axis == nullptr || strides.definitions.has(product->operands[1 - side]))
                    continue;
                span = {.scale = product->operands[1 - side],
                        .axis = static_cast<int>(axis->number)};
                rest.terms.erase(term);
            }
        }
        if (rest.is_constant()) span.first = constant(rest.constant);
        if (!rest.terms.empty() &&
            rest == analysis::Linear{.terms = {{rest.terms.begin()->first, 1}}})
            span.first = rest.terms.begin()->first;
        return span.scale && span.first ? span : Span{index};
    }

    /// With an index among all of the elements, if the offset was made of one.
    [[nodiscard]] Address as_flat(Address address) const {
        const Op* product = strides.definitions.of(address.offset, Opcode::multiply);
        const Op* index = product != nullptr
                              ? strides.definitions.of(product->operands[0], Opcode::convert)
                              : nullptr;
        if (index == nullptr || symbols.type(index->operands[0]) != Scalar::i32 ||
            symbols.type(address.offset) != Scalar::i64 ||
            symbols.integer(product->operands[1]) !=
                symbols.memory(declaration.memory).element_bytes)
            return address;
        return {.offset = zero, .indices = index->operands};
    }

    [[nodiscard]] bool is_flat(const Box& box) const {
        return box.size() != declaration.operands.size();
    }

    [[nodiscard]] Span whole(std::size_t axis) const { return {zero, declaration.operands[axis]}; }

    /// Constant indices may between them fill a short axis, or an instance's stretch of one.
    void add(Stored& stored, const Box& box, Bytes bytes) {
        stored[box] |= bytes;
        for (std::size_t axis = 0; axis < box.size(); ++axis) {
            const Span& span = box[axis];
            if (span.end || !symbols.constant(span.first) || (is_flat(box) && !span.scale))
                continue;
            const Value length = span.scale ? span.scale : declaration.operands[axis];
            const std::int64_t count = symbols.integer(length).value_or(0);
            Box other = box;
            Bytes common = count > 0 ? ~Bytes{0} : 0;
            for (int index = 0; index < count && common != 0; ++index) {
                other[axis].first = constant(index);
                common &= stored.contains(other) ? stored.at(other) : 0;
            }
            other[axis] = {zero, length, span.scale, span.axis};
            if (common != 0) add(stored, other, common);
        }
    }

    /// What every trip stores at its counter, a loop that is never broken off stores at them all.
    void add_trips(const Op& loop, Stored& stored) {
        const auto counting = analysis::counted(symbols, loop);
        if (!counting || !analysis::counts_up_plainly(symbols, loop, *counting) ||
            counting->test != analysis::CountedLoop::Test::before ||
            strides.definitions.has(counting->first) || strides.definitions.has(counting->limit) ||
            analysis::only_way_out(loop, *counting) == nullptr)
            return;
        for (const auto& [key, bytes] : at_repeats[loop.label]) {
            Box box = key;
            if (std::ranges::count(box, counting->counter, &Span::first) != 1) continue;
            Span& span = *std::ranges::find(box, counting->counter, &Span::first);
            span = {counting->first, counting->limit, span.scale, span.axis};
            add(stored, box, bytes);
        }
    }

    [[nodiscard]] Bytes bytes_of(const Op& access, Value in_element) const {
        const auto offset = symbols.integer(in_element);
        if (!offset || *offset < 0 || *offset >= 64) return 0;
        const Type type = accessed_type(symbols, access);
        const int bytes = type.scalar_bytes() * (type.width == 3 ? 4 : type.width);
        return bytes < 64 ? ((Bytes{1} << bytes) - 1) << *offset : 0;
    }

    Symbols& symbols;
    const analysis::Strides& strides;
    const Op& declaration;
    Value zero;
    std::map<Label, Stored> at_exits;
    std::map<Label, Stored> at_repeats;
    std::map<analysis::Linear, Value> positions;
    bool reads_zeros = false;
};

/// What all instances fill between them, if each single index follows an axis of its own.
struct Filled {
    Box box;
    std::vector<std::int64_t> shifts; ///< To be added to both ends of each span.
    analysis::Axes unused = analysis::all_axes;
};

std::optional<Filled> over_range(Builder& b, const Launch& launch, const analysis::Strides& strides,
                                 Box box) {
    Filled filled{.shifts = std::vector<std::int64_t>(box.size())};
    for (Span& span : box) {
        if (!span.scale) continue;
        if (b.symbols.integer(span.first) != 0 || span.end != span.scale ||
            (filled.unused & analysis::only(span.axis)) == 0)
            return std::nullopt;
        filled.unused &= ~analysis::only(span.axis);
        span = {span.first, b.multiply(b.convert(launch.sizes[span.axis], Scalar::i64),
                                       b.convert(span.scale, Scalar::i64))};
    }
    const Op* row = strides.definitions.of(box.front().first, Opcode::divide);
    const Op* col = strides.definitions.of(box.back().first, Opcode::remainder);
    if (launch.rank == 1 && box.size() == 2 && row != nullptr && col != nullptr &&
        row->operands == col->operands &&
        strides.definitions.of(row->operands[0], Opcode::axis) != nullptr &&
        !strides.definitions.has(row->operands[1])) {
        const Value length = row->operands[1];
        filled.box = {{b.integer(0), b.divide(launch.sizes[0], length)}, {b.integer(0), length}};
        return filled;
    }
    // `$batch` and `$dep`, which are the two parts of one axis.
    for (std::size_t i = 0; i + 1 < box.size() && !box[i].end && !box[i + 1].end; ++i) {
        const Op* batch = strides.definitions.of(box[i].first, Opcode::divide);
        const Op* dep = strides.definitions.of(box[i + 1].first, Opcode::remainder);
        const Op* axis =
            batch != nullptr ? strides.definitions.of(batch->operands[0], Opcode::axis) : nullptr;
        if (axis == nullptr || axis->number != 2 || dep == nullptr ||
            (filled.unused & analysis::only(2)) == 0 || dep->operands != batch->operands ||
            strides.definitions.has(dep->operands[1]))
            continue;
        box[i] = {b.integer(0), b.divide(launch.sizes[2], dep->operands[1])};
        box[i + 1] = {b.integer(0), dep->operands[1]};
        filled.unused &= ~analysis::only(2);
    }
    for (std::size_t i = 0; i < box.size(); ++i) {
        for (int axis = 0; axis < 3 && !box[i].end; ++axis) {
            const analysis::Linear& form = strides.form(box[i].first);
            if (!form.follows(axis) || (filled.unused & analysis::only(axis)) == 0) continue;
            filled.shifts[i] = form.constant;
            filled.unused &= ~analysis::only(axis);
            box[i] = {b.integer(0), launch.sizes[axis]};
        }
        if (!box[i].end) return std::nullopt;
    }
    filled.box = std::move(box);
    return filled;
}

bool is_everything(const Symbols& symbols, const Launch& launch, const Filled& filled,
                   const Op& declaration) {
    if (filled.box.size() != declaration.operands.size()) return false;
    for (std::size_t i = 0; i < filled.box.size(); ++i) {
        if (filled.shifts[i] != 0 || symbols.integer(filled.box[i].first) != 0 ||
            filled.box[i].end != declaration.operands[i])
            return false;
    }
    for (int axis = 0; axis < 3; ++axis) {
        const bool may_be_empty = symbols.integer(launch.sizes[axis]).value_or(0) <= 0;
        if ((filled.unused & analysis::only(axis)) != 0 && may_be_empty) return false;
    }
    return true;
}

void announce(Builder& b, const Launch& launch, Filled filled, const Op& declaration) {
    Value runs = b.boolean(true);
    for (const Value size : launch.sizes) runs = b.both(runs, b.less(b.integer(0), size));
    if (filled.box.size() != declaration.operands.size()) {
        // Elements in a row make a box only if they are all of them.
        const auto shifted = [&](Value end) {
            return b.add(b.convert(end, Scalar::i64), b.integer(filled.shifts[0], Scalar::i64));
        };
        const Value count =
            b.divide(b.bytes_of(declaration.memory, declaration.operands),
                     b.integer(b.symbols.memory(declaration.memory).element_bytes, Scalar::i64));
        runs = b.both(runs, b.both(b.equal(shifted(filled.box[0].first), b.zero(Scalar::i64)),
                                   b.equal(shifted(filled.box[0].end), count)));
        filled = {.shifts = std::vector<std::int64_t>(declaration.operands.size())};
        for (const Value extent : declaration.operands)
            filled.box.push_back({b.integer(0), extent});
    }
    b.when(runs, [&] {
        Values ends;
        for (std::size_t i = 0; i < filled.box.size(); ++i) {
            for (const Value end : {filled.box[i].first, filled.box[i].end})
                ends.push_back(
                    b.add(b.convert(end, Scalar::i64), b.integer(filled.shifts[i], Scalar::i64)));
        }
        b.append({.code = Opcode::runtime,
                  .operands = ends,
                  .memory = declaration.memory,
                  .attribute = Call::call_will_overwrite});
    });
}

void announce_if_dense(Builder& b, const Launch& launch, const Op& declaration, Notes& notes) {
    const Value is_filled = fills_densely(b, launch, declaration);
    if (!is_filled) return;
    Filled everything{.shifts = std::vector<std::int64_t>(declaration.operands.size())};
    for (const Value extent : declaration.operands)
        everything.box.push_back({b.integer(0), extent});
    b.when(is_filled, [&] { announce(b, launch, everything, declaration); });
    notes.add(declaration.where, Note::perhaps_not_zeroed,
              b.symbols.memory(declaration.memory).name);
}

} // namespace

void skip_zeroing(Symbols& symbols, const Launch& launch, Host& host, Context& context) {
    const analysis::Strides strides(symbols, launch.general.body);
    Builder builder(symbols);
    builder.where = launch.where;
    const std::set<MemoryId> written = written_memories(symbols, launch.general.body);
    walk(host.function.body, [&](Op& op) {
        if (op.code != Opcode::declare) return;
        const bool is_new = launch.new_arrays.contains(op.memory);
        // What an old array holds need not be kept either, and so need never have been stored.
        const bool is_reused =
            launch.is_one_of_many && context.allows(Optimisation::fusion) &&
            context.allows(Optimisation::line_buffers) && written.contains(op.memory) &&
            symbols.memory(op.memory).space == Space::global && symbols.memory(op.memory).rank > 0;
        if (!is_new && !is_reused) return;
        std::vector<Filled> candidates;
        builder.extend(host.before, [&] {
            for (const Box& box : Coverage(symbols, launch, strides, op).boxes) {
                if (const auto filled = over_range(builder, launch, strides, box))
                    candidates.push_back(*filled);
            }
        });
        if (candidates.empty() && is_new && written.contains(op.memory))
            builder.extend(host.before,
                           [&] { announce_if_dense(builder, launch, op, context.notes); });
        if (candidates.empty()) return;
        if (!is_new)
            return builder.extend(host.before,
                                  [&] { announce(builder, launch, candidates.front(), op); });
        op.skips_zeroing = launch.new_arrays.at(op.memory) &&
                           std::ranges::any_of(candidates, [&](const Filled& filled) {
                               return is_everything(symbols, launch, filled, op);
                           });
        if (!op.skips_zeroing)
            builder.extend(host.before, [&] { announce(builder, launch, candidates.front(), op); });
        context.notes.add(op.where, op.skips_zeroing ? Note::not_zeroed : Note::border_zeroed,
                          symbols.memory(op.memory).name);
    });
}

} // namespace bacon::passes
