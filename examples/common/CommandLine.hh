// Options and `--help` for the examples' hosts.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <variant>

namespace examples {

/// `--name VALUE`, or `--name` alone for a bool. The variable holds the default.
struct Option {
    const char* name; ///< May add a short form: "output,o".
    std::variant<int*, float*, bool*, std::string*> variable;
    const char* help;
    int least = 1; ///< The smallest value that an `int` may take.
};

/// Reads the command line into `options` and runs `job`, or answers `--help`. A bad option or an
/// exception becomes a message. Returns the exit status.
int run(int argc, char** argv, const char* summary, std::initializer_list<Option> options,
        const std::function<void()>& job);

} // namespace examples
