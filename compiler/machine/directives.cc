#include "machine/directives.hh"

#include "machine/elf.hh"

#include <fmt/format.h>
#include <llvm/Support/Endian.h>

namespace bacon::machine {
namespace {

class Speller : ElfObject {
  public:
    Speller(std::string_view object, const emit::CpuSource& source)
        : ElfObject(object), source(source) {}

    std::string spell() {
        for (std::size_t index = 0; index < sections.size(); ++index) {
            if (!enter(sections[index])) continue;
            line(".balign {}", std::max<std::uint64_t>(sections[index].sh_addralign, 1));
            line("{}:", start_of(index));
            spell_contents(index);
            spell_relocations(index);
            line(".popsection");
        }
        return std::move(text);
    }

  private:
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        text += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
    }

    [[nodiscard]] std::string start_of(std::size_t section) const {
        return fmt::format(".L{}.{}", source.symbol, section);
    }

    /// False for a section that only describes the object itself.
    bool enter(const Section& section) {
        const std::string name = value_of(file.getSectionName(section)).str();
        if (name.starts_with(".debug_")) {
            // An assembler writes its own tables to the first section of the name, so that one
            // must not be ours.
            line(".pushsection {}{}\n.popsection", name,
                 name == ".debug_str" ? R"(,"MS",%progbits,1)" : R"(,"",%progbits)");
            line(R"(.pushsection {},"",%progbits,unique,1000000)", name);
        } else if (section.sh_type != elf::SHT_PROGBITS ||
                   (section.sh_flags & elf::SHF_ALLOC) == 0) {
            return false;
        } else if ((section.sh_flags & elf::SHF_EXECINSTR) != 0) {
            line(R"(.pushsection .text.{},"ax",%progbits)", source.symbol);
        } else if ((section.sh_flags & elf::SHF_WRITE) != 0) {
            line(R"(.pushsection .data.rel.ro.{},"aw",%progbits)", source.symbol);
        } else {
            line(R"(.pushsection .rodata.{},"a",%progbits)", source.symbol);
        }
        return true;
    }

    void spell_contents(std::size_t index) {
        const llvm::ArrayRef<std::uint8_t> bytes =
            value_of(file.getSectionContents(sections[index]));
        std::map<std::size_t, const Symbol*> functions;
        for (const Symbol& symbol : symbols) {
            if (symbol.getType() == elf::STT_FUNC && symbol.st_shndx == index)
                functions[symbol.st_value] = &symbol;
        }
        // AArch64's tools would show words of data as such, even among code.
        const bool has_instructions =
            !functions.empty() && source.processor->architecture == emit::Architecture::aarch64;
        const char* words = has_instructions ? ".inst" : ".long";
        std::size_t done = 0;
        for (const auto& [start, function] : functions) {
            spell_bytes(bytes.slice(done, start - done), words);
            define(*function);
            done = start;
        }
        spell_bytes(bytes.drop_front(done), words);
    }

    void spell_bytes(llvm::ArrayRef<std::uint8_t> bytes, const char* words) {
        constexpr int words_in_a_line = 8;
        while (bytes.size() >= 4) {
            text += words;
            for (int i = 0; i < words_in_a_line && bytes.size() >= 4; ++i) {
                fmt::format_to(std::back_inserter(text), "{}{:#x}", i == 0 ? ' ' : ',',
                               llvm::support::endian::read32le(bytes.data()));
                bytes = bytes.drop_front(4);
            }
            text += '\n';
        }
        for (const std::uint8_t byte : bytes) line(".byte {}", byte);
    }

    void define(const Symbol& function) {
        const std::string name = value_of(function.getName(names)).str();
        const std::string symbol = source.symbol_of(name);
        if (name == emit::CpuSource::entry) line(".globl {0}\n.hidden {0}", symbol);
        line(".type {0},%function\n.size {0},{1}\n{0}:", symbol, +function.st_size);
    }

    void spell_relocations(std::size_t index) {
        for (const Section& section : sections) {
            if (section.sh_type != elf::SHT_RELA || section.sh_info != index) continue;
            for (const auto& relocation : value_of(file.relas(section))) {
                const Symbol& target = symbols[relocation.getSymbol(false)];
                const std::string name = target.isUndefined()
                                             ? value_of(target.getName(names)).str()
                                             : start_of(target.st_shndx);
                // Clang's assembler drops an import that only a relocation names.
                if (target.isUndefined()) line(".globl {}", name);
                line(".reloc {}+{},{},{}{:+}", start_of(index), +relocation.r_offset,
                     file.getRelocationTypeName(relocation.getType(false)).str(), name,
                     static_cast<std::int64_t>(target.st_value) + relocation.r_addend);
            }
        }
    }

    const emit::CpuSource& source;
    std::string text;
};

} // namespace

std::string as_directives(std::string_view object, const emit::CpuSource& source) {
    return Speller(object, source).spell();
}

} // namespace bacon::machine
