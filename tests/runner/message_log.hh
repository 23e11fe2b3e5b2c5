// Tells the test every_message_is_tested which messages another test has met.
#pragma once

#include <cstdlib>
#include <fstream>
#include <string_view>

/// Takes what the compiler would print, once the test has checked it.
inline void log_messages(std::string_view printed) {
    if (const char* log = std::getenv("BACON_MESSAGE_LOG"))
        std::ofstream(log, std::ios::app) << printed;
}
