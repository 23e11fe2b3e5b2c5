// The C++ class that a host calls: Foo.hh, and the frame of Foo.cc.
#pragma once

#include "emit/wrapper/implementation.hh"

namespace bacon::emit {

/// How every generated file starts, after its comment mark.
inline constexpr std::string_view generated_notice = " Written by bacon. Changes will be lost.\n";

struct Wrapper {
    std::string header;
    std::string source;
};

/// Requires: the module's name is one that a C++ class can have.
[[nodiscard]] Wrapper wrap(const ir::Module& module, const Implementation& implementation);

} // namespace bacon::emit
