#include "machine/link.hh"

#include "machine/elf.hh"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace bacon::machine {
namespace {

using Bacon::detail::LinkedCode;
using Address = std::uint64_t;
namespace endian = llvm::support::endian;

constexpr Address word_bytes = 8;
constexpr Address stub_bytes = 16;

/// A place in the linked code, or else a symbol that the loader finds.
struct Target {
    Address address = 0;
    std::string import;

    [[nodiscard]] Target operator+(std::int64_t addend) const { return {address + addend, import}; }
    friend bool operator<(const Target& a, const Target& b) {
        return std::tie(a.address, a.import) < std::tie(b.address, b.import);
    }
};

struct Input : ElfObject {
    Input(std::string_view bytes, const emit::CpuSource* source)
        : ElfObject(bytes), source(source), starts(sections.size()) {}

    const emit::CpuSource* source; ///< Null for the host's.
    std::vector<Address> starts;   ///< Of its sections.
};

bool is_loaded(const Section& section) { return (section.sh_flags & elf::SHF_ALLOC) != 0; }

class Linker {
  public:
    explicit Linker(std::vector<Input> all) : inputs(std::move(all)) {}

    LinkedCode link(const std::string& root) {
        is_x86 = inputs.front().file.getHeader().e_machine == elf::EM_X86_64;
        linked.architecture = is_x86 ? "x86_64" : "aarch64";
        place_sections(/*are_written=*/false);
        reserve_stubs();
        const Address code_bytes = bytes.size();
        const Address variables = align(LinkedCode::page_bytes);
        place_sections(/*are_written=*/true);
        find_definitions();
        for (const Input& input : inputs) relocate(input);
        linked.root = definitions.at(root);
        linked.code = bytes.substr(0, code_bytes);
        linked.variables = bytes.substr(variables);
        return std::move(linked);
    }

  private:
    Address align(Address alignment) {
        bytes.resize(llvm::alignTo(bytes.size(), std::max<Address>(alignment, 1)));
        return bytes.size();
    }

    void place_sections(bool are_written) {
        for (Input& input : inputs) {
            for (std::size_t i = 0; i < input.sections.size(); ++i) {
                const Section& section = input.sections[i];
                if (!is_loaded(section) ||
                    ((section.sh_flags & elf::SHF_WRITE) != 0) != are_written)
                    continue;
                input.starts[i] = align(section.sh_addralign);
                if (section.sh_type != elf::SHT_NOBITS)
                    bytes += llvm::toStringRef(value_of(input.file.getSectionContents(section)));
                bytes.resize(input.starts[i] + section.sh_size);
                if (!input.source && value_of(input.file.getSectionName(section)) == ".eh_frame") {
                    linked.frames = input.starts[i];
                    bytes.append(4, '\0'); // An entry of no length ends the table.
                }
            }
        }
        // With no kernel compiled there is no table, and so an empty one is made.
        if (are_written && linked.frames == 0) linked.frames = new_word();
    }

    /// A call cannot reach a library, and goes by way of a jump through a slot.
    void reserve_stubs() {
        next_stub = align(stub_bytes);
        for (const Input& input : inputs) {
            for (const Symbol& symbol : input.symbols)
                if (symbol.isUndefined()) bytes.append(stub_bytes, '\0');
        }
    }

    void find_definitions() {
        for (const Input& input : inputs) {
            for (const Symbol& symbol : input.symbols) {
                if (symbol.isUndefined() || !symbol.isExternal()) continue;
                const std::string name = value_of(symbol.getName(input.names)).str();
                definitions[input.source ? input.source->symbol_of(name) : name] =
                    target_of(input, symbol).address;
            }
        }
    }

    [[nodiscard]] Target target_of(const Input& input, const Symbol& symbol) const {
        if (!symbol.isUndefined()) return {input.starts.at(symbol.st_shndx) + symbol.st_value};
        std::string name = value_of(symbol.getName(input.names)).str();
        const auto found = definitions.find(name);
        return found != definitions.end() ? Target{found->second} : Target{0, std::move(name)};
    }

    void relocate(const Input& input) {
        for (const Section& section : input.sections) {
            if (section.sh_type != elf::SHT_RELA || !is_loaded(input.sections[section.sh_info]))
                continue;
            for (const auto& relocation : value_of(input.file.relas(section))) {
                const Address place = input.starts[section.sh_info] + relocation.r_offset;
                const Target target = target_of(input, input.symbols[relocation.getSymbol(false)]);
                const std::uint32_t type = relocation.getType(false);
                if (!(is_x86 ? apply_x86(type, place, target, relocation.r_addend)
                             : apply_aarch64(type, place, target + relocation.r_addend)))
                    throw std::logic_error("a plugin cannot have the relocation " +
                                           input.file.getRelocationTypeName(type).str());
            }
        }
    }

    bool apply_x86(std::uint32_t type, Address place, const Target& target, std::int64_t addend) {
        switch (type) {
        case elf::R_X86_64_64: point(place, target + addend); return true;
        case elf::R_X86_64_PC32: write_distance(place, inside(target) + addend); return true;
        case elf::R_X86_64_PLT32: write_distance(place, callable(target) + addend); return true;
        case elf::R_X86_64_GOTPCREL:
        case elf::R_X86_64_GOTPCRELX:
        case elf::R_X86_64_REX_GOTPCRELX: write_distance(place, slot(target) + addend); return true;
        default: return false;
        }
    }

    bool apply_aarch64(std::uint32_t type, Address place, const Target& target) {
        switch (type) {
        case elf::R_AARCH64_ABS64: point(place, target); break;
        case elf::R_AARCH64_PREL32: write_distance(place, inside(target)); break;
        case elf::R_AARCH64_PREL64: endian::write64le(&bytes[place], inside(target) - place); break;
        case elf::R_AARCH64_CALL26:
        case elf::R_AARCH64_JUMP26: set_field(place, 0, 26, (callable(target) - place) >> 2); break;
        case elf::R_AARCH64_ADR_PREL_PG_HI21: set_page(place, inside(target)); break;
        case elf::R_AARCH64_ADR_GOT_PAGE: set_page(place, slot(target)); break;
        case elf::R_AARCH64_LD64_GOT_LO12_NC: set_page_offset(place, slot(target), 8); break;
        case elf::R_AARCH64_ADD_ABS_LO12_NC:
        case elf::R_AARCH64_LDST8_ABS_LO12_NC: set_page_offset(place, inside(target), 1); break;
        case elf::R_AARCH64_LDST16_ABS_LO12_NC: set_page_offset(place, inside(target), 2); break;
        case elf::R_AARCH64_LDST32_ABS_LO12_NC: set_page_offset(place, inside(target), 4); break;
        case elf::R_AARCH64_LDST64_ABS_LO12_NC: set_page_offset(place, inside(target), 8); break;
        case elf::R_AARCH64_LDST128_ABS_LO12_NC: set_page_offset(place, inside(target), 16); break;
        default: return false;
        }
        return true;
    }

    [[nodiscard]] static Address inside(const Target& target) {
        if (target.import.empty()) return target.address;
        throw std::logic_error(target.import + " is used as if it were part of the plugin");
    }

    Address new_word() {
        const Address place = align(word_bytes);
        bytes.append(word_bytes, '\0');
        return place;
    }

    /// A word that holds the target's address.
    Address slot(const Target& target) {
        const auto [entry, is_new] = slots.try_emplace(target);
        if (is_new) point(entry->second = new_word(), target);
        return entry->second;
    }

    Address callable(const Target& target) {
        if (target.import.empty()) return target.address;
        const auto [entry, is_new] = stubs.try_emplace(target.import, next_stub);
        if (is_new) write_stub(std::exchange(next_stub, next_stub + stub_bytes), slot(target));
        return entry->second;
    }

    void write_stub(Address stub, Address slot) {
        if (is_x86) {
            endian::write16le(&bytes[stub], 0x25ff); // jmp *slot(%rip)
            return write_distance(stub + 2, slot - 4);
        }
        endian::write32le(&bytes[stub], 0x90000010);     // adrp x16, slot
        endian::write32le(&bytes[stub + 4], 0xf9400210); // ldr x16, [x16, :lo12:slot]
        endian::write32le(&bytes[stub + 8], 0xd61f0200); // br x16
        set_page(stub, slot);
        set_page_offset(stub + 4, slot, word_bytes);
    }

    void point(Address place, const Target& target) {
        endian::write64le(&bytes[place], target.address);
        linked.pointers.push_back({place, target.import});
    }

    void write_distance(Address place, Address address) {
        endian::write32le(&bytes[place], static_cast<std::uint32_t>(address - place));
    }

    /// Of an AArch64 instruction, in which it is zero so far.
    void set_field(Address place, int lowest_bit, int bits, std::uint64_t value) {
        const auto field = static_cast<std::uint32_t>(value & ((1U << bits) - 1)) << lowest_bit;
        endian::write32le(&bytes[place], endian::read32le(&bytes[place]) | field);
    }

    void set_page(Address place, Address address) {
        const std::uint64_t pages = (address >> 12) - (place >> 12);
        set_field(place, 29, 2, pages);
        set_field(place, 5, 19, pages >> 2);
    }

    void set_page_offset(Address place, Address address, Address unit) {
        set_field(place, 10, 12, (address & 0xfff) / unit);
    }

    std::vector<Input> inputs;
    bool is_x86 = true;
    std::string bytes; ///< As they will lie in memory.
    LinkedCode linked;
    std::map<std::string, Address> definitions;
    std::map<Target, Address> slots;
    std::map<std::string, Address> stubs;
    Address next_stub = 0;
};

} // namespace

LinkedCode link(std::string_view host, const std::vector<KernelObject>& kernels,
                const std::string& root) {
    std::vector<Input> inputs{{host, nullptr}};
    for (const auto& [source, bytes] : kernels) inputs.emplace_back(bytes, source);
    return Linker(std::move(inputs)).link(root);
}

} // namespace bacon::machine
