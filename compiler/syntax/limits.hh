// How much text the compiler takes. docs/limits.md lists these for users.
#pragma once

#include <cstddef>

namespace bacon::syntax::limits {

constexpr std::size_t source_bytes = 32 << 20; ///< Of all files, as often as each is included.
constexpr int include_depth = 64;
constexpr std::size_t tokens = 1'000'000; ///< After macro expansion.
/// Tokens and expansions that the preprocessor handles on the way; a long token counts as several.
constexpr std::size_t expansion_work = 8'000'000;
/// Clang numbers the bytes of every file and expansion, and has 31 bits to do so.
constexpr unsigned numbered_bytes = 1U << 30;
constexpr std::size_t bracket_depth = 256;
/// Tokens of one statement and those around it, which bound the depth of the AST.
constexpr int statement_tokens = 20'000;

constexpr int instantiations = 50'000; ///< Of the user's templates.

constexpr int memory_gibibytes = 2; ///< For all of reading, checking and lowering one file.
constexpr int reading_seconds = 6;  ///< Of processor time, for preprocessing.
/// Processor time for checking a file, and then for lowering each kernel.
constexpr int seconds = 3;
/// Real sources that take long are long, and must pass on a machine that is many times slower.
constexpr int tokens_per_extra_second = 5'000;

} // namespace bacon::syntax::limits
