// Works out what a C++ host sees of the kernels, and refuses what cannot cross to it.
#pragma once

#include "frontend/cxx_names.hh"
#include "frontend/data_type.hh"
#include "messages/diagnostics.hh"

namespace bacon::frontend {

class HostInterface {
  public:
    HostInterface(std::vector<ir::Declaration>& declarations, Diagnostics& diagnostics)
        : declarations(declarations), diagnostics(diagnostics) {}

    /// Adds the declarations that the signature needs. `where` is the kernel's name.
    [[nodiscard]] ir::Signature signature(const std::vector<Member>& parameters,
                                          const DataType& result, Location where);
    void check_name(const std::string& name, Location where,
                    bool (*is_possible)(std::string_view) = cxx_can_carry);
    /// The structs and enums, in the order of their declarations.
    [[nodiscard]] const std::vector<const DataType*>& declared() const { return types; }

  private:
    [[nodiscard]] ir::Field field(const Member& member, Location fallback);
    [[nodiscard]] ir::HostType host_type(const DataType& type, Location where);
    [[nodiscard]] int declare(const DataType& type, Location where);

    std::vector<ir::Declaration>& declarations;
    Diagnostics& diagnostics;
    std::vector<const DataType*> types;
};

} // namespace bacon::frontend
