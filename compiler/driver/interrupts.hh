// Lets Ctrl-C, SIGTERM and their kin end `bacon` only when it has tidied up.
#pragma once

#include <string>

namespace bacon::driver {

/// While any lives, such a signal is held. It ends the process when the last is destroyed.
class HeldInterrupts {
  public:
    HeldInterrupts();
    ~HeldInterrupts();
    HeldInterrupts(const HeldInterrupts&) = delete;
    HeldInterrupts& operator=(const HeldInterrupts&) = delete;
};

/// Runs a shell's command, and says whether it succeeded. Such a signal stops it and its children.
[[nodiscard]] bool run_interruptibly(std::string command);

} // namespace bacon::driver
