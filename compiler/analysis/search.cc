#include "analysis/search.hh"

#include "analysis/trips.hh"

namespace bacon::analysis {

using namespace ir;

namespace {

using Conditions = std::set<std::pair<Value, bool>>;

/// When a trip replaces a parameter, and with what.
struct Update {
    Conditions conditions;
    Value fresh;
    std::optional<Combiner> pick; ///< If it keeps the lesser or greater of the two.
};

class SearchFinder {
  public:
    SearchFinder(const Symbols& symbols, const Op& loop, const std::vector<int>& parameters)
        : symbols(symbols), body(loop.regions.front()), definitions(body) {
        search.parameters = parameters;
        for (const int parameter : parameters) carried.insert(body.parameters[parameter]);
    }

    [[nodiscard]] std::optional<Search> run() {
        if (!follow_parameters()) return std::nullopt;
        std::map<int, Update> updates;
        for (const int parameter : search.parameters) {
            const Update update = updates[parameter] = update_of(parameter);
            if (carried.contains(update.fresh) || symbols.type(update.fresh).is_vector())
                return std::nullopt;
            if (!update.pick) search.conditions = update.conditions;
        }
        Conditions others = search.conditions;
        std::erase_if(others, [&](const auto& one) { return carried.contains(one.first); });
        if (others.size() + 1 != search.conditions.size()) return std::nullopt;
        const Value challenger = read_contest(*std::ranges::find_if(
            search.conditions, [&](const auto& one) { return carried.contains(one.first); }));
        if (!challenger || updates.at(search.key).fresh != challenger) return std::nullopt;
        for (const auto& [parameter, update] : updates) {
            // Of equal floats, a pick keeps the first, and their zeros may differ.
            const bool picks_alike = parameter == search.key && update.pick == search.combiner &&
                                     !(search.takes_ties && symbols.type(challenger).is_float());
            if (update.pick ? !picks_alike || update.conditions != others
                            : update.conditions != search.conditions)
                return std::nullopt;
        }
        return search;
    }

  private:
    /// Finds what is computed from the parameters, and says whether it all goes back into them.
    [[nodiscard]] bool follow_parameters() {
        const std::set<Label> inside = labels_in(body);
        const auto is_carried = [&](Value value) { return carried.contains(value); };
        const auto uses = [&](const auto& self, const Op& op) -> bool {
            return std::ranges::any_of(op.operands, is_carried) ||
                   std::ranges::any_of(op.regions, [&](const Region& region) {
                       return !ends_outside(region, inside) &&
                              std::ranges::any_of(
                                  region.ops, [&](const Op& inner) { return self(self, inner); });
                   });
        };
        for (const Op& op : body.ops) {
            if (op.code == Opcode::repeat || !uses(uses, op)) continue;
            if (!is_pure(op)) return false;
            carried.insert(op.result());
        }
        const Values& next = body.ops.back().operands;
        return std::ranges::count_if(next, is_carried) == std::ssize(search.parameters) &&
               std::ranges::all_of(search.parameters, [&](int i) { return is_carried(next[i]); });
    }

    void add_condition(Conditions& conditions, Value condition, bool truth) const {
        if (const Op* inverse = definitions.of(condition, Opcode::bit_not)) {
            add_condition(conditions, inverse->operands[0], !truth);
        } else if (const Op* pair =
                       definitions.of(condition, truth ? Opcode::bit_and : Opcode::bit_or)) {
            for (const Value part : pair->operands) add_condition(conditions, part, truth);
        } else {
            conditions.emplace(condition, truth);
        }
    }

    [[nodiscard]] Update update_of(int parameter) const {
        const Value old = body.parameters[parameter];
        Update update{.fresh = body.ops.back().operands[parameter]};
        while (const Op* op = definitions.of(update.fresh)) {
            const Values& operands = op->operands;
            if (op->code == Opcode::select && (operands[1] == old || operands[2] == old)) {
                add_condition(update.conditions, operands[0], operands[2] == old);
                update.fresh = operands[operands[2] == old ? 1 : 2];
                continue;
            }
            const bool picks_one = op->code == Opcode::minimum || op->code == Opcode::maximum;
            if (picks_one &&
                (operands[0] == old || (operands[1] == old && symbols.type(old).is_integer()))) {
                update.pick = op->code == Opcode::minimum ? Combiner::minimum : Combiner::maximum;
                update.fresh = operands[operands[0] == old ? 1 : 0];
            }
            break;
        }
        return update;
    }

    /// Settles the key and who wins, and gives what the key is compared with.
    [[nodiscard]] Value read_contest(const std::pair<Value, bool>& condition) {
        const auto [comparison, truth] = condition;
        const Op* op = definitions.of(comparison);
        // A NaN would win a test that has to fail.
        if (op == nullptr || (op->code != Opcode::less && op->code != Opcode::less_equal) ||
            (!truth && symbols.type(op->operands[0]).is_float()) ||
            symbols.type(op->operands[0]).is_bool())
            return {};
        for (const int parameter : search.parameters) {
            for (const int side : {0, 1}) {
                if (op->operands[side] != body.parameters[parameter]) continue;
                search.key = parameter;
                search.combiner = (side == 1) == truth ? Combiner::minimum : Combiner::maximum;
                search.takes_ties = (op->code == Opcode::less_equal) == truth;
                return op->operands[1 - side];
            }
        }
        return {};
    }

    const Symbols& symbols;
    const Region& body;
    const Definitions definitions;
    std::set<Value> carried; ///< The parameters, and what a trip computes from them.
    Search search;
};

} // namespace

std::optional<Search> search_among(const Symbols& symbols, const Op& loop,
                                   const std::vector<int>& parameters) {
    return SearchFinder(symbols, loop, parameters).run();
}

} // namespace bacon::analysis
