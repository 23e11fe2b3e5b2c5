// One round of messages, which gives each rank the bytes that it needs and lacks.
#pragma once

#include "cluster/allotment.hh"

namespace Bacon::inline BACON_ABI::detail {

class Delivery {
  public:
    /// `room` is kept from one to the next.
    Delivery(Ranks& ranks, CallContext& context, std::vector<char>& room)
        : ranks(ranks), context(context), room(room) {}
    /// Waits, since other ranks need what this one sends, whatever has become of it.
    ~Delivery() { ranks.wait(); }
    Delivery(const Delivery&) = delete;
    Delivery& operator=(const Delivery&) = delete;

    /// Takes the bytes as sent, in the array's ledger.
    void add(ArrayBuffer& array, const Demand& demand);
    /// Does all that can fail. If launches are to run meanwhile, small messages go through copies.
    void prepare(bool wants_overlap);
    /// Requires: straight after a meeting.
    void start();

    /// Whether launches may run before `finish`, on bytes that it does not await.
    [[nodiscard]] bool allows_overlap() const { return is_copied; }
    [[nodiscard]] bool awaits(const ArrayBuffer& array, const ByteSet& bytes) const;
    /// Moves the messages on, and says whether `finish` would have no need to wait.
    [[nodiscard]] bool poll() { return has_ended = has_ended || ranks.poll(); }
    /// The same, after waiting for as long as they would take through shared memory.
    [[nodiscard]] bool ends_soon();
    void finish();

  private:
    struct Message {
        ArrayBuffer* array;
        ByteRun bytes;
        int rank;
        const char* from = nullptr;
        char* to = nullptr;
    };

    Ranks& ranks;
    CallContext& context;
    std::vector<char>& room;
    std::vector<Message> sent, received;
    std::size_t total_bytes = 0;
    bool is_copied = false;
    bool has_ended = false;
};

} // namespace Bacon::inline BACON_ABI::detail
