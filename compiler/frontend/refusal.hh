#pragma once

#include "messages/diagnostics.hh"

namespace bacon::frontend {

/// Thrown once an error has been reported, to give up the statement that has it.
struct Refusal {};

template <class... Arguments>
[[noreturn]] void refuse(Diagnostics& diagnostics, Location where, Message message,
                         const Arguments&... arguments) {
    diagnostics.report(where, message, arguments...);
    throw Refusal{};
}

} // namespace bacon::frontend
