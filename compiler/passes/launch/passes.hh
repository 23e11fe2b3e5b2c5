// The passes that make a launch a function of its own, and settle what it takes from the host.
#pragma once

#include "context.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// The variables that `body` accesses and does not declare.
[[nodiscard]] std::set<ir::MemoryId> host_variables(const ir::Symbols& symbols,
                                                    const ir::Region& body);

/// Gives each instance its own copy of the host's variables that it stores to.
void privatise(ir::Symbols& symbols, ir::Function& host);

struct Outlined {
    Launch launch;
    Host host;
};

/// Takes the body out of each `launch` op, which stays behind to mark its place. A body that
/// uses a `local` array of the host's declares it anew, and the host may not use it at all.
[[nodiscard]] std::vector<Outlined> outline(ir::Symbols& symbols, ir::Function& host,
                                            Diagnostics& diagnostics);

/// Puts the host's code around the launch's op, and gives that its operands.
void insert_host_code(const Launch& launch, const Host& host, const ir::Values& operands);

/// Has each instance that would leave its own element of a new array alone store zero there.
void store_zeros(ir::Symbols& symbols, Launch& launch, const Host& host);

/// Spares new arrays the zeroing of whatever the launch writes before it reads it.
void skip_zeroing(ir::Symbols& symbols, const Launch& launch, Host& host, Context& context);

/// Gives a flat range whose position is divided a second axis, for `interior` to make use of.
void unflatten(ir::Symbols& symbols, Launch& launch, Host& host, Context& context);

/// Whether the user's instances talk to each other, which ties them to one rank of a cluster.
[[nodiscard]] bool has_global_atomics(const ir::Symbols& symbols, const Launch& launch,
                                      Context& context);

/// Ensures: the body touches no variable of the host's, and takes few enough scalars from it.
void capture(ir::Symbols& symbols, Launch& launch, Host& host);

/// The values that the body's program is built for: the sizes of its arrays and its group, and loop
/// bounds that come from `const` parameters.
[[nodiscard]] ir::Values specialise(ir::Symbols& symbols, Launch& launch, Host& host,
                                    Context& context);

[[nodiscard]] inline bool multiplies_out_powers(const Context& context) {
    return !context.options.exact && context.allows(Optimisation::builtins);
}

/// Turns `pow` with a small constant exponent, in halves, into products. The last bits may differ.
void multiply_out_powers(ir::Symbols& symbols, ir::Function& function, Context& context);

} // namespace bacon::passes
