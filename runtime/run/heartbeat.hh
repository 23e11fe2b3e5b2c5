#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <future>
#include <string>
#include <thread>

namespace Bacon::run {

/// While it lives, counts the seconds on standard error, if that is a terminal.
class Heartbeat {
  public:
    explicit Heartbeat(std::string activity) : activity(std::move(activity)) {
        if (isatty(STDERR_FILENO)) ticker = std::jthread([this] { tick(); });
    }
    ~Heartbeat() { finished.set_value(); }

  private:
    void tick() const {
        int seconds = 0;
        while (stop.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
            std::fprintf(stderr, "%s... %d s\r", activity.c_str(), ++seconds);
        }
        if (seconds > 0) std::fputs("\033[K", stderr);
    }

    std::string activity;
    std::promise<void> finished;
    std::future<void> stop = finished.get_future();
    std::jthread ticker;
};

} // namespace Bacon::run
