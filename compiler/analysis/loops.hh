#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// A loop whose counter moves by a constant, and which a guard leaves when it passes a limit.
struct CountedLoop {
    enum class Test { before, up_to, until };

    int parameter = 0; ///< Which of the loop's parameters counts.
    ir::Value counter;
    ir::Value first;
    ir::Value limit; ///< Defined before the loop.
    std::int64_t step = 0;
    Test test = Test::before; ///< It goes on while `<`, `<=` or `!=`; mirrored when counting down.
    std::size_t guard = 0;    ///< Which op of the loop's region leaves.
    const ir::Op* comparison = nullptr;
};

/// Requires: `hoist` has run, so that limits are outside their loops.
[[nodiscard]] std::optional<CountedLoop> counted(const ir::Symbols& symbols, const ir::Op& loop);

/// How many times at most the counter passes the guard, if that is a constant.
[[nodiscard]] std::optional<std::int64_t> trip_count(const ir::Symbols& symbols,
                                                     const CountedLoop& loop);

/// How many trips a loop makes, or else a usual number.
[[nodiscard]] double likely_length(const ir::Symbols& symbols, const ir::Op& loop);

/// What is added to an integer parameter on every trip, if that is always the same.
[[nodiscard]] ir::Value step_of(const ir::Symbols& symbols, const ir::Op& loop, int parameter);

/// For a parameter that each trip either leaves alone or sets to the counter: the `select`.
[[nodiscard]] const ir::Op* bookmark_choice(const ir::Op& loop, const CountedLoop& counting,
                                            int parameter);

/// Whether an `int` goes up by one while it is below the limit, and the guard tests only that,
/// first.
[[nodiscard]] bool counts_up_plainly(const ir::Symbols& symbols, const ir::Op& loop,
                                     const CountedLoop& counting);

/// Whether a trip begins with the counter's test alone, and the loop ends there and nowhere else,
/// if not by a fault or an exit beyond it. Gives that `exit`, or null.
[[nodiscard]] const ir::Op* only_way_out(const ir::Op& loop, const CountedLoop& counting);

/// For a pointer that goes on until it comes to `first + length`: that length.
[[nodiscard]] ir::Value pointers_way(const ir::Symbols& symbols, const ir::Definitions& definitions,
                                     const ir::Op& loop, const CountedLoop& counting);

/// Whether the op is a loop that is not sure to end.
[[nodiscard]] bool may_be_endless(const ir::Symbols& symbols, const ir::Op& op);

/// The accesses of host code that lie in too few loops to go over all of their arrays. Loops of
/// launches do not count.
[[nodiscard]] std::set<const ir::Op*> sparse_accesses(const ir::Symbols& symbols,
                                                      const ir::Region& host);

/// The loop that comes just before a body's end, or null.
[[nodiscard]] const ir::Op* last_loop(const ir::Region& body);

/// Whether some exit inside the construct leads out of it.
[[nodiscard]] bool is_escaped(const ir::Op& construct);

/// For a branch of which one side does nothing and the other leaves: which side leaves.
[[nodiscard]] std::optional<int> leaving_side(const ir::Op& branch);

} // namespace bacon::analysis
