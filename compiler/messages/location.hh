#pragma once

namespace bacon {

/// A place in the user's text. Line 0 is nowhere.
struct Location {
    int file = 0; ///< An index into the compilation's list of files.
    int line = 0;
    int column = 0;

    friend bool operator==(const Location&, const Location&) = default;
};

} // namespace bacon
