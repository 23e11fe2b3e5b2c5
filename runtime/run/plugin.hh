#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/KernelTable.hh>

#include <dlfcn.h>

namespace Bacon::inline BACON_ABI::detail {

/// The kernels of a shared object that `bacon` has built. It finds the runtime in the program that
/// loads it, and stays loaded.
[[nodiscard]] inline KernelTable load_plugin(const std::string& path) {
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* list_kernels = library ? dlsym(library, "bacon_list_kernels") : nullptr;
    if (!list_kernels) throw Error(std::string("cannot load the compiled kernels: ") + dlerror());
    KernelTable table;
    reinterpret_cast<void (*)(KernelTable&)>(list_kernels)(table);
    return table;
}

} // namespace Bacon::inline BACON_ABI::detail
