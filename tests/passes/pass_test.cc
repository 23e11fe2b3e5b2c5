// Runs tests of passes, each a file of IR before and after. docs/testing.md describes them.
#include "ir/text.hh"
#include "ir/verify.hh"
#include "messages/diagnostics.hh"
#include "passes/functions/passes.hh"
#include "passes/lanes/passes.hh"
#include "passes/launch/passes.hh"
#include "passes/pipeline.hh"
#include "passes/serialise.hh"
#include "passes/simplify/passes.hh"
#include "passes/tile/passes.hh"

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

using namespace bacon;
using namespace bacon::ir;
using namespace bacon::passes;

using Pass = std::function<void(Symbols&, Function&)>;

template <class Function, class... Settings>
Pass with(Function pass, Settings... settings) {
    return [=](Symbols& symbols, ir::Function& function) { pass(symbols, function, settings...); };
}

void functions(Symbols& symbols, Function& function) {
    Notes unread;
    make_functions(symbols, function, {.smallest_loop = 1}, unread);
}

std::string run_alone(const std::string& name, Kernel kernel) {
    static const std::map<std::string, Pass> passes{
        {"addresses", flatten_addresses},
        {"contract", with(contract, true)},
        {"fold", fold},
        {"functions", functions},
        {"guard", with(guard_arithmetic, 4)},
        {"hoist", hoist},
        {"isolate", isolate},
        {"jam", with(jam, Layout{.tile = {8, 1, 1}, .lanes = 4})},
        {"mask", mask},
        {"maths", with(compute_maths_in_lanes, 4)},
        {"narrow", narrow_scopes},
        {"pointers", with(resolve_pointers, ByAddress::all)},
        {"privatise", privatise},
        {"promote", promote},
        {"prune", prune},
        {"refill", refill},
        {"scalarise", with(split_vectors, Split::everything)},
        {"serialise", with(serialise, false)},
        {"unroll", unroll},
        {"widen", with(widen, Layout{.tile = {4, 1, 1}, .lanes = 4})}};
    std::istringstream names(name);
    for (std::string one; names >> one;) {
        if (!passes.contains(one)) throw std::runtime_error("'" + one + "' cannot run alone");
        passes.at(one)(kernel.symbols, kernel.host);
        if (const auto flaw = find_flaw(kernel.symbols, kernel.host))
            throw std::runtime_error(one + " broke the IR: " + *flaw);
    }
    return to_text(kernel.symbols, kernel.host, kernel.name);
}

/// What the pass leaves the first time that the pipeline runs it.
std::string run_until(const std::string& name, Kernel kernel) {
    const Options options{.verify = true, .print_after = name};
    Diagnostics diagnostics;
    std::ostringstream trace;
    Context context{options, diagnostics, trace};
    if (!compile(std::move(kernel), context)) throw std::runtime_error(diagnostics.render());
    const std::string all = trace.str();
    if (all.empty()) throw std::runtime_error("the pass did not run");
    return all.substr(0, all.find("\n}\n") + 3);
}

/// With values and labels numbered by their first mention.
std::string renumbered(const std::string& text) {
    const Kernel kernel = from_text(text);
    return to_text(kernel.symbols, kernel.host, kernel.name);
}

void check(const std::string& path) {
    std::stringstream file;
    file << std::ifstream(path).rdbuf();
    const std::string text = file.str();
    const std::size_t middle = text.find("\n-- ");
    if (middle == std::string::npos) throw std::runtime_error("no line starts with '-- '");
    std::istringstream rest(text.substr(middle + 4));
    std::string mode;
    std::string name;
    std::string expected;
    std::getline(rest >> mode >> std::ws, name);
    std::getline(rest, expected, '\0');
    if (mode != "run" && mode != "until") throw std::runtime_error("expected 'run' or 'until'");

    const auto run = mode == "run" ? run_alone : run_until;
    const std::string actual = renumbered(run(name, from_text(text.substr(0, middle))));
    if (expected.empty() || actual != renumbered(expected))
        throw std::runtime_error("the result is\n" + actual);
}

} // namespace

int main(int count, char** words) {
    bool passed = count > 1;
    for (const char* path : std::span(words + 1, count - 1)) {
        try {
            check(path);
        } catch (const std::runtime_error& error) {
            std::cout << path << ": " << error.what() << '\n';
            passed = false;
        }
    }
    return passed ? 0 : 1;
}
