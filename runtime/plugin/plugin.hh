// Kernels that `bacon` has compiled to run with no C++ compiler: for `bacon run`, Python and tests.
#pragma once

#include "plugin/kernel_table.hh"

#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// Any number of threads may share one. It must outlive its kernels' arguments and results, though
/// not the arrays in them.
class Plugin {
  public:
    explicit Plugin(std::string_view bytes);
    ~Plugin();

    [[nodiscard]] static Plugin from_file(const std::string& path);

    [[nodiscard]] const KernelTable& kernels() const;

  private:
    class Method;
    class State;
    std::unique_ptr<State> state;
};

} // namespace Bacon::inline BACON_ABI::detail
