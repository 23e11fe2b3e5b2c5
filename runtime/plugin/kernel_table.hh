// How a program that loads kernels at run time finds and calls them.
#pragma once

#include <Bacon/Kernel.hh>
#include <Bacon/detail/TypeInfo.hh>

#include <functional>
#include <memory>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

struct ParameterUse {
    bool has_default;
    /// The arrays that the kernel may write, each as the names that lead to it with a dot after
    /// each.
    std::vector<std::string> written;
};

struct KernelEntry {
    /// Called before each launch, unless it is empty. It may throw, to end the call.
    using BeforeStep = std::function<void()>;

    /// A struct with the kernel's name, and a field for each parameter that starts as its default.
    const TypeInfo* arguments;
    std::vector<ParameterUse> uses;
    const TypeInfo* result; ///< Null for `void`.
    /// Gives the result. The kernel runs where those of `like` would.
    std::function<std::shared_ptr<void>(const Kernel& like, void* arguments, const BeforeStep&)>
        call;
    bool prints = false;
};

using KernelTable = std::vector<KernelEntry>;

} // namespace Bacon::inline BACON_ABI::detail
