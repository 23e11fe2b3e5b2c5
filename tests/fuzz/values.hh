// Makes the arguments of any kernel, and compares what two calls leave, by their `TypeInfo`.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <random>
#include <string>

namespace fuzz {

using Bacon::detail::TypeInfo;

/// Fills values from a seed. One seed in three mixes in limits, infinities and NaNs. Dyadic values
/// have so few bits that their products are exact, and so the same whether or not they are fused.
class Filler {
  public:
    Filler(unsigned seed, bool is_dyadic)
        : engine(seed + 1), is_wild(seed % 3 == 0), is_dyadic(is_dyadic) {}

    /// `word` gives an array's extents, as `3x17`; or an `int`; or is `?` for any value.
    void fill(const TypeInfo& type, void* object, const std::string& word);

  private:
    template <class T>
    T next();

    std::minstd_rand engine;
    bool is_wild;
    bool is_dyadic;
};

/// Says where two objects first differ, or is empty. All NaNs are equal, and padding is ignored.
[[nodiscard]] std::string difference(const TypeInfo& type, void* expected, void* found);

} // namespace fuzz
