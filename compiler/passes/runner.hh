#pragma once

#include "context.hh"
#include "ir/ir.hh"
#include "passes/pass_names.hh"
#include "passes/simplify/passes.hh"

#include <functional>

namespace bacon::passes {

/// Thrown once an error has been reported.
struct Stop {};

/// Runs the passes of one kernel. After each, it prints or verifies the IR if the options say so.
class Runner {
  public:
    Runner(const ir::Kernel& kernel, ir::Symbols& symbols, Context& context)
        : kernel(kernel), symbols(symbols), context(context) {}

    /// Says what the pass says, or true if it says nothing.
    template <class Pass, class... Arguments>
    bool run(PassName name, const Pass& pass, ir::Function& function,
             const Arguments&... arguments) const {
        bool answer = true;
        if constexpr (std::is_void_v<decltype(pass(symbols, function, arguments...))>) {
            pass(symbols, function, arguments...);
        } else {
            answer = pass(symbols, function, arguments...);
        }
        check(name, function);
        return answer;
    }

    /// For a pass that takes more than a function, and has just run.
    void check(PassName name, const ir::Function& function) const;

  private:
    const ir::Kernel& kernel;
    ir::Symbols& symbols;
    Context& context;
};

/// Throws `Stop` if the passes report an error.
void stop_if_refused(const Context& context, const std::function<void()>& passes);

/// Promotes, folds and hoists.
void tidy(const Runner& runner, ir::Function& function);

void split(const Runner& runner, ir::Function& function, Split which);

} // namespace bacon::passes
