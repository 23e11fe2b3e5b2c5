#include "analysis/shape.hh"
#include "ir/rewriter.hh"
#include "passes/functions/passes.hh"
#include "passes/functions/worthy_loops.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// The exits from a loop to one construct around it.
struct Escape {
    Label target;
    Label inside;    ///< Of the block, in the function, to which they lead instead.
    Values operands; ///< Those that all have in common and the caller knows. The rest are false.
    Values results;  ///< Of that block: one for each of the rest.
};

/// Puts loops in `function` ops that no exit passes through, but that still use outside values.
class Wrapper : public Rewriter {
  public:
    Wrapper(Symbols& symbols, const WorthyLoops& loops) : Rewriter(symbols), loops(loops) {
        for (const auto& [loop, variables] : loops)
            moved.insert(variables.begin(), variables.end());
    }

  private:
    void visit(Op op) override {
        if (op.code == Opcode::declare && moved.contains(op.memory)) {
            declarations[op.memory] = std::move(op);
            return;
        }
        if (op.code == Opcode::loop && loops.contains(op.label) && !is_inside)
            return wrap(std::move(op));
        if (is_inside && op.has(Call::device_fault)) count_from_first_site(op.operands.front());
        keep(std::move(op));
    }

    /// The sites of one copy are then a single argument.
    void count_from_first_site(Value& site) {
        if (!first_site) first_site = site;
        const Value distance = subtract(site, first_site);
        site = symbols.new_value(Scalar::i32);
        append({.code = Opcode::add,
                .operands = {first_site, distance},
                .results = {site},
                .never_wraps = true});
    }

    [[nodiscard]] std::vector<Escape> redirect_escapes(Op& loop) {
        const Definitions definitions(loop.regions.front());
        const Values& carried = loop.regions.front().parameters;
        std::set<Label> inside;
        std::vector<Label> in_order;
        std::map<Label, std::vector<Op*>> exits;
        walk(loop, [&](Op& op) {
            if (is_construct(op)) inside.insert(op.label);
            if (op.code != Opcode::exit || inside.contains(op.label)) return;
            if (!exits.contains(op.label)) in_order.push_back(op.label);
            exits[op.label].push_back(&op);
        });
        std::vector<Escape> escapes;
        for (const Label target : in_order) {
            const std::vector<Op*>& all = exits[target];
            Escape escape{target, symbols.new_label(), all.front()->operands};
            for (std::size_t i = 0; i < escape.operands.size(); ++i) {
                const Value value = escape.operands[i];
                const auto agrees = [&](const Op* exit) { return exit->operands[i] == value; };
                if (!definitions.has(value) && std::ranges::count(carried, value) == 0 &&
                    std::ranges::all_of(all, agrees))
                    continue;
                escape.results.push_back(symbols.new_value(type(value)));
                escape.operands[i] = {};
            }
            for (Op* exit : all) {
                const Values given = std::exchange(exit->operands, {});
                for (std::size_t i = 0; i < given.size(); ++i) {
                    if (!escape.operands[i]) exit->operands.push_back(given[i]);
                }
                exit->label = escape.inside;
            }
            escapes.push_back(std::move(escape));
        }
        return escapes;
    }

    /// The results are the loop's, then each escape's, and last the number of the escape if any.
    void wrap(Op loop) {
        const std::vector<Escape> escapes = redirect_escapes(loop);
        Op function{
            .code = Opcode::function, .results = loop.results, .label = symbols.new_label()};
        for (Value& result : loop.results) result = symbols.new_value(type(result));
        std::vector<Values> outcomes{loop.results};
        for (const Escape& escape : escapes) {
            outcomes.push_back(escape.results);
            for (const Value result : escape.results)
                function.results.push_back(symbols.new_value(type(result)));
        }
        if (!escapes.empty()) function.results.push_back(symbols.new_value(Scalar::i32));

        const std::set<MemoryId>& own = loops.at(loop.label);
        const std::size_t first_escaping = loop.results.size();
        is_inside = true;
        first_site = {};
        Region body = region([&] {
            keep(std::move(loop));
            leave(function.label, outcomes, 0);
        });
        is_inside = false;
        for (std::size_t way = 1; way <= escapes.size(); ++way) {
            body = region([&] {
                append({.code = Opcode::block,
                        .results = outcomes[way],
                        .regions = {std::move(body)},
                        .label = escapes[way - 1].inside});
                leave(function.label, outcomes, way);
            });
        }
        prepend(body, declarations_for(own, body));
        function.regions.push_back(std::move(body));
        const Values results = function.results;
        append(std::move(function));
        follow_escapes(escapes, std::span(results).subspan(first_escaping));
    }

    void leave(Label function, const std::vector<Values>& outcomes, std::size_t way) {
        Values results;
        for (std::size_t i = 0; i < outcomes.size(); ++i) {
            for (const Value value : outcomes[i])
                results.push_back(i == way ? value : zero(type(value)));
        }
        if (outcomes.size() > 1) results.push_back(integer(static_cast<int>(way)));
        exit(function, results);
    }

    /// In the order of first use, which copies have in common.
    [[nodiscard]] Region declarations_for(std::set<MemoryId> own, const Region& body) {
        Region found;
        walk(body, [&](const Op& op) {
            if (own.erase(op.memory) > 0) found.ops.push_back(declarations.at(op.memory));
        });
        return found;
    }

    void follow_escapes(const std::vector<Escape>& escapes, std::span<const Value> results) {
        auto next = results.begin();
        int way = 0;
        for (const Escape& escape : escapes) {
            Values operands = escape.operands;
            for (Value& operand : operands) operand = operand ? operand : *next++;
            when(equal(results.back(), integer(++way)), [&] { exit(escape.target, operands); });
        }
    }

    const WorthyLoops& loops;
    std::set<MemoryId> moved;
    std::map<MemoryId, Op> declarations;
    bool is_inside = false;
    Value first_site;
};

/// Makes a parameter of each value that the copies take from outside, or in which they differ.
void close_over_inputs(Symbols& symbols, const std::vector<analysis::Shape>& copies) {
    std::map<Values, std::size_t> places;
    for (std::size_t i = 0; i < copies.front().inputs.size(); ++i) {
        Values given;
        for (const analysis::Shape& copy : copies) given.push_back(*copy.inputs[i]);
        if (symbols.constant(given[0]) && std::ranges::count(given, given[0]) == std::ssize(given))
            continue;
        const auto [place, is_new] = places.try_emplace(given, places.size());
        for (std::size_t k = 0; k < copies.size(); ++k) {
            Op& function = *copies[k].ops.front();
            Values& parameters = function.regions.front().parameters;
            if (is_new) {
                function.operands.push_back(given[k]);
                parameters.push_back(symbols.new_value(symbols.type(given[k])));
                if (const auto name = symbols.names.find(given[k]); name != symbols.names.end())
                    symbols.names[parameters.back()] = name->second;
            }
            *copies[k].inputs[i] = parameters[place->second];
        }
    }
}

void keep_common_promises(const std::vector<analysis::Shape>& copies) {
    for (std::size_t i = 0; i < copies.front().ops.size(); ++i) {
        const bool never_wraps = std::ranges::all_of(
            copies, [&](const analysis::Shape& copy) { return copy.ops[i]->never_wraps; });
        for (const analysis::Shape& copy : copies) {
            copy.ops[i]->never_wraps = never_wraps;
            copy.ops[i]->in_bounds = false;
        }
    }
}

} // namespace

void make_functions(Symbols& symbols, Function& work_item, FunctionSettings settings,
                    Notes& notes) {
    const WorthyLoops loops = find_worthy_loops(symbols, work_item, settings);
    if (loops.empty()) return;
    Wrapper(symbols, loops).run(work_item.body);

    std::map<std::vector<std::int64_t>, std::size_t> numbers;
    std::vector<std::vector<analysis::Shape>> functions;
    walk(work_item.body, [&](Op& op) {
        if (op.code != Opcode::function) return;
        analysis::Shape shape = analysis::shape_of(symbols, op);
        const auto [number, is_new] = numbers.try_emplace(std::move(shape.key), functions.size());
        if (is_new) functions.emplace_back();
        op.number = static_cast<std::int64_t>(number->second);
        functions[number->second].push_back(std::move(shape));
        notes.add(op.where, Note::made_a_function);
    });
    for (const std::vector<analysis::Shape>& copies : functions) {
        close_over_inputs(symbols, copies);
        keep_common_promises(copies);
    }
}

} // namespace bacon::passes
