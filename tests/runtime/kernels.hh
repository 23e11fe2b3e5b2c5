// Kernels written by hand against Call.hh, so that the runtime is tested apart from the compiler.
#pragma once

#include <Bacon.hh>
#include <Bacon/detail/Call.hh>

namespace by_hand {

using Bacon::Array;

/// The types and functions that the sources below share.
inline constexpr const char* prelude = R"(
    typedef struct { int site; int position[3]; long values[10]; } Fault;
    #define FAULT BACON_RANK_SHARE global Fault* fault
)";

/// A kernel with only a simt variant and no faults.
constexpr Bacon::detail::KernelInfo plain_kernel(const char* name, const char* source,
                                                 int rank = 1) {
    return {name, name, prelude, {source}, nullptr, rank, false, false, false};
}

extern const Bacon::detail::KernelInfo scale_info;

/// `factor * values`, in a new array. Runs over the first `count` elements if that is given.
Array<int> scale(const Array<int>& values, int factor, int count = -1);

/// Writes `source`, reversed, to `target`.
void flip(const Array<int>& source, Array<int>& target);

enum Fault { index_fault, pointer_fault, unnamed_pointer_fault, division_fault, user_fault };
extern const Bacon::detail::KernelInfo blur_info;

/// Over a range of 4 x 8, sets `marks[$row * 8 + $col]` to 1, except that instance [3, 5] faults.
void blur(Array<int>& marks, Fault fault);

/// Instance i of `launches` ranges pushes `pushes[i]` elements, `1000 * i` upwards, and adds 1 to
/// `visits[i]`. A negative number of pushes fills the counter. Elements are `words` ints long, and
/// the first of each is returned.
Array<int> gather(const Array<int>& pushes, Array<int>& visits, int words = 1, int launches = 1);

#define PROBE(value) "kernel void probe(FAULT, global long* answer) { *answer = " value "; }"

/// Runs a `PROBE`, which answers with one number.
std::int64_t probe(const Bacon::detail::KernelInfo& info, const Bacon::detail::Shape& shape = {},
                   std::initializer_list<std::int64_t> constants = {},
                   std::int64_t private_bytes = 0);

} // namespace by_hand
