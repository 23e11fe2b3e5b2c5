#include "analysis/pointees.hh"
#include "ir/rewriter.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Finds the parameters that each called kernel may write. A call is a block, which begins by
/// passing its arrays.
class WrittenParameters {
  public:
    WrittenParameters(const Symbols& symbols, const Function& host) : pointees(symbols, host) {
        walk(host.body, [&](const Op& op) {
            if (op.has(Call::array_pass))
                arguments[op.memory] =
                    pointees.of(op.operands.front(), symbols.memory(op.memory)).memories;
        });
        written_in(host.body, found, is_write);
        written_in(host.body, reduced, [](const Op& op) { return op.code == Opcode::reduce; });
    }

    /// The highest of any array that the parameter may be a slice of.
    [[nodiscard]] int rank_behind(const Symbols& symbols, MemoryId parameter) const {
        std::set<MemoryId> behind;
        add(behind, parameter);
        int rank = 1;
        for (const MemoryId array : behind)
            if (!arguments.contains(array)) rank = std::max(rank, symbols.memory(array).rank);
        return rank;
    }

    std::set<MemoryId> found;
    std::set<MemoryId> reduced; ///< Those of them that are targets of a `@reduce`.

  private:
    std::set<MemoryId> written_in(const Region& region, std::set<MemoryId>& parameters,
                                  bool (*writes)(const Op&)) {
        std::set<MemoryId> written;
        for (const Op& op : region.ops) {
            if (writes(op)) {
                for (const MemoryId target :
                     op.memory ? std::set{op.memory} : pointees.of(op).memories)
                    add(written, target);
            }
            for (const Region& inner : op.regions)
                written.merge(written_in(inner, parameters, writes));
        }
        for (const Op& op : region.ops) {
            if (op.has(Call::array_pass) && written.contains(op.memory))
                parameters.insert(op.memory);
        }
        return written;
    }

    void add(std::set<MemoryId>& written, MemoryId target) const {
        if (!written.insert(target).second || !arguments.contains(target)) return;
        for (const MemoryId argument : arguments.at(target)) add(written, argument);
    }

    analysis::Pointees pointees;
    std::map<MemoryId, std::set<MemoryId>> arguments; ///< What each parameter may be given.
};

class Separator : public Rewriter {
  public:
    Separator(Symbols& symbols, const WrittenParameters& parameters)
        : Rewriter(symbols), parameters(parameters), written(parameters.found) {}

  private:
    void visit(Op op) override {
        derivatives += op.code == Opcode::vary ? 1 : op.code == Opcode::slope ? -1 : 0;
        if (op.has(Call::array_pass)) return passed.push_back(std::move(op));
        for (const Op& array : passed) separate(array);
        passed.clear();
        for_each_use(op, [&](Value& use) { use = current(use); });
        keep(std::move(op));
    }

    void separate(const Op& array) {
        const Value id = array.operands.front();
        Value needs_copy = boolean(false);
        for (const Op& other : passed) {
            if (&other == &array || !written.contains(other.memory)) continue;
            const Value same_memory = equal(id, other.operands.front());
            const Value is_same = both(same_memory, overlaps(array, other));
            // Slices may lie apart, but a launch cannot read any part of what it reduces into,
            // and a derivative cannot follow one array under two names.
            const bool is_in_the_way =
                !is_slice(array) || derivatives > 0 || parameters.reduced.contains(other.memory);
            if (!written.contains(array.memory))
                needs_copy = either(needs_copy, is_in_the_way ? same_memory : is_same);
            else if (&other < &array)
                when(is_same, [&] { refuse(other, array); });
        }
        if (symbols.constant(needs_copy)) return replace(array.result(), id);
        const auto copy = [&](Label) {
            make_copy(array);
            return Values{id_of(array.memory)};
        };
        replace(array.results, branch(needs_copy, copy, [&](Label) { return Values{id}; }));
    }

    [[nodiscard]] bool is_slice(const Op& array) const {
        return type(array.operands.back()) == Scalar::i64;
    }

    /// Whether they have an element in common, if their memory is the same.
    [[nodiscard]] Value overlaps(const Op& array, const Op& other) {
        if (!is_slice(array)) {
            Value has_elements = boolean(true);
            for (const Value extent : std::span(array.operands).subspan(1))
                has_elements = both(has_elements, less(integer(0), extent));
            return has_elements;
        }
        const auto first = [](const Op& op) { return op.operands.end()[-2]; };
        const auto end = [&](const Op& op) { return add(first(op), op.operands.back()); };
        return less(maximum(first(array), first(other)), minimum(end(array), end(other)));
    }

    /// A slice keeps its place in an array like its own, so that its indices still hold.
    void make_copy(const Op& array) {
        const Value original = call(Call::array_share, {array.operands.front()}, Scalar::i64);
        Values extents(array.operands.begin() + 1, array.operands.end());
        if (!is_slice(array))
            return adopt(array.memory, extents, call(Call::call_clone, {original}, Scalar::i64));
        const int rank = symbols.memory(array.memory).rank =
            parameters.rank_behind(symbols, array.memory);
        if (derivatives > 0) {
            return adopt(array.memory, {extents.begin() + 4 - rank, extents.begin() + 4},
                         call(Call::call_clone, {original}, Scalar::i64));
        }
        const Value first = extents[4];
        Values part{original, first, first, extents[5], integer(rank)};
        extents.resize(4);
        part.insert(part.end(), extents.begin(), extents.end());
        adopt(array.memory, {extents.end() - rank, extents.end()},
              call(Call::call_clone_part, part, Scalar::i64));
    }

    void refuse(const Op& first, const Op& second) {
        fault({Fault::Kind::rule,
               symbols.memory(first.memory).name + " and " + symbols.memory(second.memory).name +
                   " are both written, but are the same array" +
                   (is_slice(first) ? " or overlap" : ""),
               second.where});
    }

    const WrittenParameters& parameters;
    const std::set<MemoryId>& written;
    std::vector<Op> passed; ///< Those of one call.
    int derivatives = 0;    ///< That are being taken of it.
};

} // namespace

void separate_arguments(Symbols& symbols, Function& host) {
    const WrittenParameters parameters(symbols, host);
    Separator(symbols, parameters).run(host.body);
}

} // namespace bacon::passes
