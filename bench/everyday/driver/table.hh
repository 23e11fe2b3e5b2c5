// What a family's .cc needs to write its table of rows.
#pragma once

#include "everyday/driver/data.hh"
#include "everyday/driver/row.hh"

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>
#include <type_traits>

namespace everyday {

template <class T>
using In = const T* __restrict;
template <class T>
using Out = T* __restrict;

/// A peer takes the row's sizes, the inputs and the output, with each array as a pointer. One whose
/// output has no fixed length returns how many elements it wrote.
template <class Function>
struct Peer {
    const char* name;
    std::vector<Function> variants; ///< The fastest one counts.
};

template <class Function>
Peer<Function*> loops(Function* function) {
    return {"OpenMP", {function}};
}

template <class Function>
Peer<Function*> open_blas(Function* function) {
    return {"OpenBLAS", {function}};
}

/// The 8-lane and 16-lane builds of a function that takes, first, which row of a picture to draw.
template <class... Rest>
auto ispc(void (*narrow)(int, int, Rest...), void (*wide)(int, int, Rest...)) {
    const auto on_all_cores = [](auto* draw) {
        return [draw](int rows, Rest... rest) {
#pragma omp parallel for schedule(dynamic)
            for (int row = 0; row < rows; ++row) draw(row, rows, rest...);
        };
    };
    return Peer<decltype(on_all_cores(narrow))>{"ISPC", {on_all_cores(narrow), on_all_cores(wide)}};
}

/// `Kernel` is a method of a generated class, or a function that takes the class and calls several.
template <class Kernel>
struct Spelling {
    Role role;
    const char* label;
    Kernel kernel;
};

template <class Kernel>
Spelling<Kernel> spelling(const char* label, Kernel kernel) {
    return {Role::spelling, label, kernel};
}

/// The twin of a kernel that uses `@reduce` in its loop.
template <class Kernel>
Spelling<Kernel> in_order(Kernel kernel) {
    return {Role::in_order, "in order", kernel};
}

namespace detail {

template <class T>
concept IsArray = requires(T array) { array.ptr(); };

template <class T>
void append(Numbers& numbers, const T& value) {
    using Parts = Bacon::detail::Components<T>;
    if constexpr (IsArray<T>) {
        for (const auto& element : value) append(numbers, element);
    } else if constexpr (std::is_arithmetic_v<T>) {
        numbers.values.push_back(static_cast<double>(value));
        numbers.whole = numbers.whole && std::is_integral_v<T>;
    } else if constexpr (requires { value[0]; }) {
        for (int i = 0; i < Parts::count; ++i) append(numbers, value[i]);
    } else {
        const auto& [first, second] = value; // No row returns a larger struct.
        append(numbers, first);
        append(numbers, second);
    }
}

template <class T>
Numbers flattened(const T& value) {
    Numbers numbers;
    append(numbers, value);
    return numbers;
}

template <class T>
auto plain(const T& input) {
    if constexpr (IsArray<T>)
        return input.ptr();
    else
        return input;
}

template <class Result, class Class, class... Parameters>
std::pair<Class, Result*> class_and_result(Result (Class::*)(Parameters...) const);
template <class Result, class Class, class... Parameters>
std::pair<Class, Result*> class_and_result(Result (*)(const Class&, Parameters...));

template <class Kernel, class Output, class... Given>
Side kernel_side(Spelling<Kernel> spelt, const Output& output, const Given&... inputs) {
    using Types = decltype(class_and_result(spelt.kernel));
    using Result = std::remove_pointer_t<typename Types::second_type>;
    static const typename Types::first_type kernels;
    if constexpr (std::is_void_v<Result>) {
        Output updated = output.clone();
        return {spelt.role, spelt.label,
                [=]() mutable { std::invoke(spelt.kernel, kernels, inputs..., updated); },
                [=] { return flattened(updated); }};
    } else {
        const auto result = std::make_shared<Result>();
        const auto run = [=] {
            *result = {}; // A caller's loop would drop each result before it makes the next.
            *result = std::invoke(spelt.kernel, kernels, inputs...);
        };
        return {spelt.role, spelt.label, run, [=] { return flattened(*result); }};
    }
}

template <class Function, class Output, class... Given>
Side peer_side(const char* name, Function peer, const Output& output, const Given&... inputs) {
    Output written = output.clone();
    const auto count = std::make_shared<std::size_t>(written.size());
    const auto run = [=]() mutable {
        if constexpr (std::is_void_v<decltype(peer(plain(inputs)..., written.ptr()))>)
            peer(plain(inputs)..., written.ptr());
        else
            *count = peer(plain(inputs)..., written.ptr());
    };
    const auto result = [=] {
        Numbers numbers;
        for (std::size_t i = 0, end = *count; i < end; ++i) append(numbers, written.ptr()[i]);
        return numbers;
    };
    return {Role::peer, name, run, result};
}

template <std::size_t... axis, class Make, class Function, class... Kernels>
std::vector<Side> sides(std::index_sequence<axis...>, const Sizes& sizes, Make make,
                        const Peer<Function>& peer, Spelling<Kernels>... spellings) {
    restart_random();
    return make(sizes.at(axis)...)([&](const auto& output, const auto&... inputs) {
        std::vector<Side> all;
        const auto add = [&](auto spelt) { all.push_back(kernel_side(spelt, output, inputs...)); };
        (add(spellings), ...);
        for (const Function& variant : peer.variants)
            all.push_back(peer_side(peer.name, variant, output, sizes.at(axis)..., inputs...));
        return all;
    });
}

} // namespace detail

/// `make` takes the sizes, and returns `Inputs(...).to(...)`.
template <std::size_t axes, class Make, class Function, class Kernel, class... Others>
Row row(const char* name, const char* title, const int (&sizes)[axes], Make make,
        const Peer<Function>& peer, Kernel kernel, Spelling<Others>... others) {
    return {name, title, Sizes(sizes, sizes + axes), [=](const Sizes& chosen) {
                return detail::sides(std::make_index_sequence<axes>(), chosen, make, peer,
                                     Spelling<Kernel>{Role::usual, "", kernel}, others...);
            }};
}

} // namespace everyday
