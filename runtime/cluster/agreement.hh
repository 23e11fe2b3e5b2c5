// Keeps the ranks of one call in step, and turns one rank's failure into everyone's.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/Call.hh>
#include <Bacon/detail/Ranks.hh>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// Ranks exchange data only straight after a meeting, with nothing that can fail in between. So a
/// rank that fails anywhere just calls a meeting, and finds the others at their next one.
class Agreement {
  public:
    Agreement(Ranks& ranks, const KernelInfo& info);
    /// Tells the others if the call is being abandoned.
    ~Agreement();
    Agreement(const Agreement&) = delete;
    Agreement& operator=(const Agreement&) = delete;

    /// Something that must be the same on every rank by the next meeting.
    void note(std::string name, std::string_view bytes);
    template <class T>
        requires std::has_unique_object_representations_v<T>
    void note_value(std::string name, const T& value) {
        note(std::move(name), {reinterpret_cast<const char*>(&value), sizeof value});
    }
    /// Throws the same error on every rank if any has failed, or has noted something different.
    void meet(std::string_view step);
    /// The call's last meeting.
    void conclude();
    /// Throws `error` or a lower rank's, as the others will.
    [[noreturn]] void fail(const Error& error);

    /// Each rank's number. Like any exchange, it must follow a meeting.
    [[nodiscard]] std::vector<std::int64_t> gather(std::int64_t mine) const;
    /// The least of each number, likewise.
    template <std::size_t count>
    [[nodiscard]] std::array<std::int64_t, count>
    least(std::array<std::int64_t, count> mine) const {
        ranks.keep_least(mine.data(), count);
        return mine;
    }

    Ranks& ranks;
    /// Every rank calls it once a meeting has found a failure. It may exchange data.
    std::function<void()> before_throwing;

  private:
    void hold_meeting(const Error* mine);
    [[noreturn]] void find_failure(const Error* mine);
    [[nodiscard]] std::string broadcast(std::string text, int root) const;

    std::lock_guard<std::mutex> lock;
    const KernelInfo& info;
    std::vector<std::string> names;
    std::string digests; ///< One for each name.
    bool is_over = false;
};

} // namespace Bacon::inline BACON_ABI::detail
