// In `b[$row, $col] = f(a[$row + 1, $col])`, the instance after a row's last uses the next element
// of each array, if all rows are as long as the range's. Lanes then need not stop at a row's end.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// How the fast body uses axes 0 and 1.
class RowSurvey {
  public:
    RowSurvey(const Symbols& symbols, const Launch& launch)
        : symbols(symbols), strides(symbols, launch.fast->body) {
        walk(launch.fast->body, [&](const Op& op) {
            if (is_pure(op) || ignores_place(op.operands)) return;
            if (adjoins(op)) extents.insert(address_of(op).extents.back());
            if (!adjoins(op) || !ignores_place(data_of(op))) others.push_back(&op);
        });
        const auto length = symbols.integer(launch.sizes[0]);
        const auto differs = [&](Value extent) {
            return length && symbols.integer(extent).value_or(*length) != length;
        };
        if (launch.rank < 2 || launch.row_length || !launch.versions.empty() ||
            contains(launch.fast->body, Opcode::declare) || std::ranges::any_of(extents, differs))
            extents.clear();
    }

    [[nodiscard]] bool adjoins(const Op& op) const {
        if (!op.in_bounds || op.rank < 2) return false;
        const Address address = address_of(op);
        const analysis::Linear& row = strides.form(address.indices[op.rank - 2]);
        Values rest = address.extents;
        rest.push_back(address.offset);
        rest.insert(rest.end(), address.indices.begin(), address.indices.end() - 2);
        for (const auto& [term, factor] : row.terms) rest.push_back(term);
        return strides.form(address.indices.back()) == analysis::Linear{.axes = {1, 0, 0}} &&
               row.axes[0] == 0 && row.axes[1] == 1 && ignores_place(rest);
    }

    const Symbols& symbols;
    const analysis::Strides strides;
    std::set<Value>
        extents; ///< The row lengths of accesses that adjoin. None if rows cannot be joined.
    std::vector<const Op*> others; ///< What needs an instance's true row or column.

  private:
    [[nodiscard]] bool ignores_place(const Values& values) const {
        return (analysis::sources_of(symbols, strides.definitions, values).axes &
                (analysis::only(0) | analysis::only(1))) == 0;
    }
};

/// Gives all but the accesses that adjoin the row and column that a long row's position stands for.
class Divider : public Rewriter {
  public:
    Divider(Symbols& symbols, const RowSurvey& survey, const Region& body, Value length)
        : Rewriter(symbols), survey(survey), length(length) {
        walk(body, [&](const Op& op) {
            if (is_access(op)) accesses.push_back(&op);
        });
    }

  private:
    void visit(Op op) override {
        if (op.code == Opcode::axis && op.number < 2) {
            const Value rows_on = divide(axis(0), length);
            return replace(op.result(), op.number == 0
                                            ? apply(Opcode::remainder, {axis(0), length})
                                            : without_wrapping(Opcode::add, axis(1), rows_on));
        }
        if (is_access(op)) {
            const Op& original = *accesses[visited++];
            for (int i = op.rank - 1; i <= op.rank && survey.adjoins(original); ++i)
                op.operands[i] = undivided(original.operands[i]);
        }
        keep(std::move(op));
    }

    [[nodiscard]] Value undivided(Value index) {
        Substitution known;
        for (const Value source :
             analysis::sources_of(symbols, survey.strides.definitions, {index}).opaque)
            known[source] = source;
        return analysis::recompute(*this, survey.strides.definitions, index, known);
    }

    const RowSurvey& survey;
    Value length;
    std::vector<const Op*> accesses; ///< As they were, in order.
    std::size_t visited = 0;
};

} // namespace

void find_adjoining_rows(const Symbols& symbols, Launch& launch) {
    const RowSurvey survey(symbols, launch);
    if (survey.others.empty()) launch.row_extents = survey.extents;
}

bool could_join_by_dividing(const Symbols& symbols, const Launch& launch) {
    if (!launch.fast || launch.has_edges || !launch.row_extents.empty() ||
        symbols.constant(launch.sizes[0]) || size_of(launch.fast->body) > largest_versioned_body ||
        contains(launch.fast->body, Opcode::loop))
        return false;
    const RowSurvey survey(symbols, launch);
    // Those that would become gathers or scatters cost more than joining saves.
    const auto is_costly = [&](const Op* op) {
        return is_access(*op) && !survey.adjoins(*op) &&
               (op->code != Opcode::load || op->rank > 1 || op->number > 4);
    };
    return !survey.extents.empty() && std::ranges::any_of(survey.others, [](const Op* op) {
        return op->code == Opcode::load;
    }) && std::ranges::none_of(survey.others, is_costly);
}

void join_by_dividing(Symbols& symbols, Launch& launch) {
    const RowSurvey survey(symbols, launch);
    if (survey.extents.empty()) return;
    Region body = launch.fast->body;
    Divider(symbols, survey, launch.fast->body, launch.sizes[0]).run(body);
    launch.row_extents = survey.extents;
    launch.fast->body = std::move(body);
}

} // namespace bacon::passes
