// How a program that loads a class at run time, as `bacon run` does, finds and calls its kernels.
#pragma once

#include <Bacon/Kernel.hh>
#include <Bacon/detail/TypeInfo.hh>

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

struct ParameterUse {
    bool has_default;
    bool is_written;
};

struct KernelEntry {
    /// A struct with the kernel's name, and a field for each parameter that starts as its default.
    const TypeInfo* arguments;
    std::vector<ParameterUse> uses;
    const TypeInfo* result; ///< Null for `void`.
    /// Gives the result. The kernel runs where those of `like` would.
    std::shared_ptr<void> (*call)(const Kernel& like, void* arguments);
};

/// What the loaded file's `extern "C" void bacon_list_kernels(KernelTable&)` fills.
using KernelTable = std::vector<KernelEntry>;

template <class Class, class Arguments, auto method, auto... parameters>
KernelEntry kernel_entry(std::vector<ParameterUse> uses) {
    using Result = decltype((Class().*method)(std::declval<Arguments&>().*parameters...));
    const auto call = [](const Kernel& like, void* untyped) -> std::shared_ptr<void> {
        Class kernels;
        static_cast<Kernel&>(kernels) = like;
        [[maybe_unused]] auto& arguments = *static_cast<Arguments*>(untyped);
        if constexpr (std::is_void_v<Result>) {
            (kernels.*method)(arguments.*parameters...);
            return nullptr;
        } else {
            return adopt(new Result((kernels.*method)(arguments.*parameters...)));
        }
    };
    KernelEntry entry{&type_of<Arguments>(), std::move(uses), nullptr, call};
    if constexpr (!std::is_void_v<Result>) entry.result = &type_of<Result>();
    return entry;
}

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
