#include "plugin/loaded_code.hh"

#include <Bacon/Error.hh>

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/utsname.h>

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

const void* address_of(const std::string& symbol) {
    const void* address = dlsym(RTLD_DEFAULT, symbol.c_str());
    if (!address) cannot_load("nothing defines " + symbol);
    return address;
}

void add_address(char* place, const void* address) {
    std::uintptr_t pointer = 0;
    std::memcpy(&pointer, place, sizeof pointer);
    pointer += reinterpret_cast<std::uintptr_t>(address);
    std::memcpy(place, &pointer, sizeof pointer);
}

} // namespace

LoadedCode::LoadedCode(const LinkedCode& linked)
    : pages(nullptr, {linked.start_of_variables() + linked.variables.size()}),
      root_offset(linked.root), frames_offset(linked.frames) {
    require_own(linked.architecture);
    void* mapped = mmap(nullptr, pages.get_deleter().bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) cannot_load(std::generic_category().message(errno));
    char* start = static_cast<char*>(mapped);
    pages.reset(start);

    linked.code.copy(start, linked.code.size());
    linked.variables.copy(start + linked.start_of_variables(), linked.variables.size());
    for (const auto& [place, symbol] : linked.pointers)
        add_address(start + place, symbol.empty() ? start : address_of(symbol));

    if (mprotect(start, linked.start_of_variables(), PROT_READ | PROT_EXEC) != 0)
        cannot_load(std::generic_category().message(errno));
    __builtin___clear_cache(start, start + linked.code.size());
    register_frames(start + frames_offset);
}

LoadedCode::~LoadedCode() { deregister_frames(pages.get() + frames_offset); }

void LoadedCode::Unmap::operator()(char* start) const { munmap(start, bytes); }

} // namespace Bacon::inline BACON_ABI::detail
