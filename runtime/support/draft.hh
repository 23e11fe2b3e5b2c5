// A file that is still being written, and that must not outlive its writer.
#pragma once

#include <Bacon/detail/Version.hh>

#include <ios>
#include <string>
#include <sys/stat.h>

namespace Bacon::inline BACON_ABI::detail {

/// Unless it has been renamed, the file is removed with this object, or by a signal that would end
/// the process. A signal that the host handles or ignores is left to it. Failures are
/// `std::system_error`s.
class Draft {
  public:
    /// Does not create the file, which a signal on another thread may just have removed.
    static constexpr std::ios::openmode open_mode = std::ios::binary | std::ios::in;

    /// Makes an empty file with a new name that begins with `prefix`.
    Draft(const std::string& prefix, mode_t permissions);
    ~Draft();
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    [[nodiscard]] const std::string& path() const { return name; }
    void rename_to(const std::string& target) const;

  private:
    static void remove_all_and_end(int signal);

    std::string name;
    Draft* older = nullptr;
};

} // namespace Bacon::inline BACON_ABI::detail
