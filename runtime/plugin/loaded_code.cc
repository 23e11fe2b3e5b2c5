#include "plugin/loaded_code.hh"

#include <Bacon/Error.hh>

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include <cstdio>
#include <cstring>
#include <system_error>

// The unwinder's own entry points, which no header declares.
extern "C" void register_frames(void* table) __asm__("__register_frame");
extern "C" void deregister_frames(void* table) __asm__("__deregister_frame");

namespace Bacon::inline BACON_ABI::detail {
namespace {

// Plugins are compiled with stand-ins of these sizes.
static_assert(sizeof(std::vector<int>) == 3 * sizeof(void*) &&
              sizeof(std::unique_ptr<int>) == sizeof(void*));

[[noreturn]] void cannot_load(const std::string& cause) {
    throw Error("cannot load the compiled kernels: " + cause);
}

void require_own(const std::string& architecture) {
    utsname system{};
    uname(&system);
    if (architecture != system.machine)
        cannot_load("they are for " + architecture + ", and this is " + system.machine);
}

const void* address_of(void* library, const std::string& symbol) {
    const void* address = dlsym(library, symbol.c_str());
    if (!address) cannot_load("nothing defines " + symbol);
    return address;
}

void add_address(char* place, const void* address) {
    std::uintptr_t pointer = 0;
    std::memcpy(&pointer, place, sizeof pointer);
    pointer += reinterpret_cast<std::uintptr_t>(address);
    std::memcpy(place, &pointer, sizeof pointer);
}

[[noreturn]] void system_cannot_load() { cannot_load(std::generic_category().message(errno)); }

std::shared_ptr<const void> map_code(const LinkedCode& linked) {
    require_own(linked.architecture);
    const std::size_t bytes = linked.start_of_variables() + linked.variables.size();
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) system_cannot_load();
    const std::shared_ptr<void> pages(mapped, [bytes](void* start) { munmap(start, bytes); });
    char* start = static_cast<char*>(mapped);

    linked.code.copy(start, linked.code.size());
    linked.variables.copy(start + linked.start_of_variables(), linked.variables.size());
    for (const auto& [place, symbol] : linked.pointers)
        add_address(start + place, symbol.empty() ? start : address_of(RTLD_DEFAULT, symbol));

    if (mprotect(start, linked.start_of_variables(), PROT_READ | PROT_EXEC) != 0)
        system_cannot_load();
    __builtin___clear_cache(start, start + linked.code.size());
    char* frames = start + linked.frames;
    register_frames(frames);
    return {start + linked.root, [pages, frames](const void*) { deregister_frames(frames); }};
}

/// Python loads the runtime so that no other library sees its symbols. A program's are seen anyway.
void show_own_symbols() {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(show_own_symbols), &own);
    dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

std::shared_ptr<const void> open_library(const std::string& bytes) {
    show_own_symbols();
    std::FILE* file = fdopen(memfd_create("bacon-plugin", MFD_CLOEXEC), "w");
    if (!file) system_cannot_load();
    const std::string path = "/proc/self/fd/" + std::to_string(fileno(file));
    // The loader knows a library by its path, so one that it will not unload keeps its file.
    const std::shared_ptr<std::FILE> opened(file, [path](std::FILE* own) {
        if (!dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) std::fclose(own);
    });
    if (std::fwrite(bytes.data(), bytes.size(), 1, file) != 1 || std::fflush(file) != 0)
        system_cannot_load();

    void* handle = dlopen(path.c_str(), RTLD_NOW);
    if (!handle) cannot_load(dlerror());
    const std::shared_ptr<void> library(handle, [opened](void* own) { dlclose(own); });
    return {library, address_of(handle, "bacon_kernels")};
}

} // namespace

std::shared_ptr<const void> load_code(const LinkedCode& linked) {
    return linked.library.empty() ? map_code(linked) : open_library(linked.library);
}

} // namespace Bacon::inline BACON_ABI::detail
