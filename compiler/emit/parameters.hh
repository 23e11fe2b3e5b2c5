// What a function of the OpenCL C takes, other than the IR's values.
#pragma once

#include "ir/program.hh"

namespace bacon::emit {

struct Parameter {
    std::string type;
    std::string name; ///< The caller has the same name for it.
};
using Parameters = std::vector<Parameter>;

/// What the prelude's macros use, and then the launch's arrays and lists.
[[nodiscard]] Parameters kernel_context(const ir::CompiledLaunch& launch,
                                        const ir::Variant& variant);

/// What a `function` op uses of those, and of its caller's variables. The lists of the ops that are
/// one function correspond.
[[nodiscard]] Parameters function_context(const ir::Variant& variant, const ir::Op& function);

[[nodiscard]] std::string declarations(const Parameters& parameters, const char* separator);
[[nodiscard]] const char* qualifier_of(ir::Space space);

} // namespace bacon::emit
