#include "passes/runner.hh"

#include "ir/text.hh"
#include "ir/verify.hh"
#include "ir/walk.hh"
#include "messages/diagnostics.hh"

#include <mutex>
#include <ostream>

namespace bacon::passes {

using namespace ir;

void Runner::check(PassName name, const Function& function) const {
    const bool prints = context.options.print_after == name.text;
    if (!prints && !context.options.verify) return;
    // What a function takes from another counts as its parameters.
    const std::set<Value> free = free_values(symbols, function.body);
    Function closed = function;
    closed.body.parameters.insert(closed.body.parameters.end(), free.begin(), free.end());
    if (prints) context.trace << to_text(symbols, closed, kernel.name);
    const auto flaw = find_flaw(symbols, closed);
    if (!flaw) return;
    static std::mutex reporting; // Variants are built side by side.
    const std::lock_guard lock(reporting);
    context.diagnostics.report(kernel.where, Message::broken_ir, name.text, *flaw);
    throw Stop{};
}

void stop_if_refused(const Context& context, const std::function<void()>& passes) {
    const int before = context.diagnostics.refusals();
    passes();
    if (context.diagnostics.refusals() > before) throw Stop{};
}

void tidy(const Runner& runner, Function& function) {
    runner.run("promote", promote, function);
    runner.run("fold", fold, function);
    runner.run("hoist", hoist, function);
}

void split(const Runner& runner, Function& function, Split which) {
    runner.run("scalarise", split_vectors, function, which);
    // Or folding would reuse, in a region that keeps its vectors, those left unused outside it.
    runner.run("prune", prune, function);
}

} // namespace bacon::passes
