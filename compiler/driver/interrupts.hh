// Lets Ctrl-C, SIGTERM and their kin end `bacon` only when it has tidied up.
#pragma once

namespace bacon::driver {

/// While any lives, such a signal is held. It ends the process when the last is destroyed.
class HeldInterrupts {
  public:
    HeldInterrupts();
    ~HeldInterrupts();
    HeldInterrupts(const HeldInterrupts&) = delete;
    HeldInterrupts& operator=(const HeldInterrupts&) = delete;
};

} // namespace bacon::driver
