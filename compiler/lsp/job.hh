// Work in a process of its own. It may crash, or be ended at a limit or because the text has
// changed, and it leaves no memory behind.
#pragma once

#include "lsp/json.hh"

#include <sys/types.h>

#include <functional>

namespace bacon::lsp {

class Job {
  public:
    using Send = std::function<void(const Json&)>;

    /// `work` sees the server as it is now, and sends its results.
    explicit Job(const std::function<void(const Send&)>& work);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    /// Ends the work.
    ~Job();

    /// For `poll`.
    [[nodiscard]] int descriptor() const { return output; }
    /// The latest result that has arrived since the last call, or null. It does not wait.
    [[nodiscard]] Json receive();

    [[nodiscard]] bool has_ended() const { return process == 0; }
    /// Why it ended too soon, in a line, if it did.
    [[nodiscard]] const std::string& failure() const { return cause; }

  private:
    void finish();

    pid_t process;
    int output;
    std::string unread;
    std::string cause;
};

} // namespace bacon::lsp
