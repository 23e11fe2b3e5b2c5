// The products, against any library that has a general matrix product.
#pragma once

#include "gen/Products.hh"
#include "harness/contest.hh"

#include <limits>

namespace bench {

enum class Transposed { neither, left, right };

template <class T, class Ours, class Theirs>
void product_contest(int n, const std::string& note, Ours by_kernel, Theirs by_library) {
    const auto left = randomised(Bacon::Array2D<T>(n, n));
    const auto right = randomised(Bacon::Array2D<T>(n, n));
    Bacon::Array2D<T> ours;
    Bacon::Array2D<T> theirs(n, n);
    serve({.work = std::pow(n, 3),
           .ours = into(ours, [&] { return by_kernel(left, right); }),
           .peers = {[&] { by_library(left, right, theirs); }},
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e3 * std::numeric_limits<T>::epsilon(),
           .note = note});
}

/// `Library` has `note()`, `multiply(transposed, left, right, product)` for square matrices, and
/// `add_bias_and_clamp(bias, outputs)`.
template <class Library>
void product_workload(Library library, const Arguments& arguments) {
    const int n = arguments.number(1);
    const auto bias = randomised(Bacon::Array<float>(n));
    const auto product = [&](Transposed transposed) {
        return [&library, transposed](auto&... operands) {
            library.multiply(transposed, operands...);
        };
    };
    Products kernels;
    if (arguments.word(0) == "plain")
        product_contest<float>(
            n, library.note(), [&](auto& a, auto& b) { return kernels.multiply(a, b); },
            product(Transposed::neither));
    else if (arguments.word(0) == "double")
        product_contest<double>(
            n, library.note(), [&](auto& a, auto& b) { return kernels.transposed_times(a, b); },
            product(Transposed::left));
    else
        product_contest<float>(
            n, library.note(), [&](auto& a, auto& b) { return kernels.dense_layer(a, b, bias); },
            [&](auto& a, auto& b, auto& outputs) {
                library.multiply(Transposed::right, a, b, outputs);
                library.add_bias_and_clamp(bias, outputs);
            });
}

} // namespace bench
