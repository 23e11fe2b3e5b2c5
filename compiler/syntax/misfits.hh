// What to say, and to offer, where a value does not fit its use as it would in another language.
// Each function that gives a `bool` has reported at `where` if that is true.
#pragma once

#include "syntax/users_text.hh"

namespace bacon::syntax {

struct Conversion {
    std::string from; ///< As in `float4`.
    std::string to;
    Span value;
    Span whole; ///< With the cast around it, if there is one.
};

/// From a vector to a vector of another type, or to a scalar.
[[nodiscard]] bool report_vector_conversion(const UsersText& text, Location where,
                                            const Conversion& conversion);

/// For an argument of the call at `callee`, or with a `callee` of -1 for a reference's initialiser.
[[nodiscard]] bool report_swizzle_by_reference(const UsersText& text, Location where, Span value,
                                               int callee);

void report_array_not_flat(const UsersText& text, Location where, Span array, int callee);

/// `a.size()`, `atan(y, x)`, `sincos(x, s, c)` and `barrier()`, where `callee` has been given the
/// wrong arguments.
[[nodiscard]] bool report_foreign_call(const UsersText& text, int callee);

/// GLSL's `v.st` and `float[2](a, b)`.
[[nodiscard]] bool report_foreign_spelling(const UsersText& text, int token);

/// Where `a[i][j]` should be `a[i, j]`, and the other way round.
void offer_to_join_indices(const UsersText& text, int bracket, int rank);
void offer_to_part_indices(const UsersText& text, int bracket);

} // namespace bacon::syntax
