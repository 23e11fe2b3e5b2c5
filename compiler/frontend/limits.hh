// How large a kernel and its types may be. docs/limits.md lists these for users.
#pragma once

#include <cstdint>

namespace bacon::frontend::limits {

constexpr int call_depth = 256; ///< Of the user's functions.
constexpr int expression_depth = 30'000;
constexpr int statement_depth = 200;
/// Checks and built-ins add levels. OpenCL compilers stop at 256 brackets, and the passes add some.
constexpr int region_depth = statement_depth + 10;
/// Of the AST, as often as each is inlined; and of the IR that is made from them.
constexpr int nodes = 500'000;

constexpr std::int64_t object_bytes = 1 << 30; ///< Offsets inside an object are `int`s.
constexpr int constant_bytes = 4 << 20;
constexpr int fields = 10'000; ///< Of a struct, with those of the structs inside it.

} // namespace bacon::frontend::limits
