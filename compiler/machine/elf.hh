#pragma once

#include <llvm/Object/ELF.h>

#include <stdexcept>

namespace bacon::machine {

namespace elf = llvm::ELF;
using Section = llvm::object::ELF64LE::Shdr;
using Symbol = llvm::object::ELF64LE::Sym;

template <class T>
T value_of(llvm::Expected<T> read) {
    if (!read) throw std::logic_error("Clang's object is damaged: " + toString(read.takeError()));
    return std::move(*read);
}

/// A view of an object that Clang has made.
struct ElfObject {
    explicit ElfObject(std::string_view object)
        : file(value_of(llvm::object::ELF64LEFile::create({object.data(), object.size()}))),
          sections(value_of(file.sections())) {
        for (const Section& section : sections) {
            if (section.sh_type != elf::SHT_SYMTAB) continue;
            symbols = value_of(file.symbols(&section));
            names = value_of(file.getStringTableForSymtab(section));
        }
    }

    llvm::object::ELF64LEFile file;
    llvm::ArrayRef<Section> sections;
    llvm::ArrayRef<Symbol> symbols;
    llvm::StringRef names;
};

} // namespace bacon::machine
