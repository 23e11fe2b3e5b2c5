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
        written_in(host.body);
    }

    std::set<MemoryId> found;

  private:
    std::set<MemoryId> written_in(const Region& region) {
        std::set<MemoryId> written;
        for (const Op& op : region.ops) {
            if (is_write(op)) {
                for (const MemoryId target :
                     op.memory ? std::set{op.memory} : pointees.of(op).memories)
                    add(written, target);
            }
            for (const Region& inner : op.regions) written.merge(written_in(inner));
        }
        for (const Op& op : region.ops) {
            if (op.has(Call::array_pass) && written.contains(op.memory)) found.insert(op.memory);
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
    Separator(Symbols& symbols, std::set<MemoryId> written)
        : Rewriter(symbols), written(std::move(written)) {}

  private:
    void visit(Op op) override {
        if (op.has(Call::array_pass)) return passed.push_back(std::move(op));
        for (const Op& array : passed) separate(array);
        passed.clear();
        for_each_use(op, [&](Value& use) { use = current(use); });
        keep(std::move(op));
    }

    void separate(const Op& array) {
        const Value id = array.operands.front();
        const Values extents(array.operands.begin() + 1, array.operands.end());
        Value has_elements = boolean(true);
        for (const Value extent : extents)
            has_elements = both(has_elements, less(integer(0), extent));
        Value needs_copy = boolean(false);
        for (const Op& other : passed) {
            if (&other == &array || !written.contains(other.memory)) continue;
            const Value is_same = both(equal(id, other.operands.front()), has_elements);
            if (!written.contains(array.memory))
                needs_copy = either(needs_copy, is_same);
            else if (&other < &array)
                when(is_same, [&] { refuse(other, array); });
        }
        if (symbols.constant(needs_copy)) return replace(array.result(), id);
        const auto copy = [&](Label) {
            const Value original = call(Call::array_share, {id}, Scalar::i64);
            adopt(array.memory, extents, call(Call::call_clone, {original}, Scalar::i64));
            return Values{id_of(array.memory)};
        };
        replace(array.results, branch(needs_copy, copy, [&](Label) { return Values{id}; }));
    }

    void refuse(const Op& first, const Op& second) {
        fault({Fault::Kind::rule,
               symbols.memory(first.memory).name + " and " + symbols.memory(second.memory).name +
                   " are both written, but are the same array",
               second.where});
    }

    std::set<MemoryId> written;
    std::vector<Op> passed; ///< Those of one call.
};

} // namespace

void separate_arguments(Symbols& symbols, Function& host) {
    Separator(symbols, WrittenParameters(symbols, host).found).run(host.body);
}

} // namespace bacon::passes
