// One call's arrays, as the ranks hold them between them. Each rank has addresses for all of an
// array, and memory only for the parts that it has touched.
#pragma once

#include "cluster/agreement.hh"
#include "cluster/delivery.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Every rank makes the same calls, in the same order.
class Slabs final : public Keeper {
  public:
    Slabs(Agreement& agreement, CallContext& context) : agreement(agreement), context(context) {}

    [[nodiscard]] static bool is_split(const ArrayBuffer* array) {
        return array->ledger && array->ledger->is_split();
    }

    /// Gives each rank what it needs of each array. `work` runs once the messages are on their
    /// way, and finishes the delivery. With `will_write`, each rank then owns what it may write.
    struct Order {
        std::span<ArrayBuffer* const> arrays;
        std::span<const Demand> demands;
        bool will_write = false;
        bool wants_overlap = false;
    };
    void exchange(const Order& order,
                  const std::function<void(Delivery&)>& work = &Delivery::finish);
    /// Gives every rank all of each.
    void gather(std::span<ArrayBuffer* const> arrays);
    bool bring(ArrayBuffer& array, std::size_t first, std::size_t count) override;
    bool store(ArrayBuffer& array, std::size_t first, std::span<const char> value) override;

    /// Each rank copies a share. Requires: the copy is new.
    void copy(ArrayBuffer& original, ArrayBuffer& copy);
    /// For a loop of SETUP that writes these rows of the arrays: gives those that this rank is to.
    [[nodiscard]] std::pair<int, int> share_rows(std::span<ArrayBuffer* const> arrays, int first,
                                                 int limit);

    /// Gathers the arrays that the caller can see.
    void hand_back() { gather(seen_by_caller); }
    /// The same after a failure, if that has left every rank's ledgers true. It needs no meeting.
    void salvage() noexcept;

  private:
    Ledger& ledger_of(ArrayBuffer& array);
    void clear(ArrayBuffer& array, const ByteSet& bytes, const ByteSet& overwritten = {});
    void gather(std::span<ArrayBuffer* const> arrays, std::span<const Demand> parts);
    [[nodiscard]] Writes usual_shares(const ArrayBuffer& array) const;

    Agreement& agreement;
    CallContext& context;
    std::vector<ArrayBuffer*> seen_by_caller; ///< Those of them that have been split.
    std::vector<char> room;
    std::size_t places_stored = 0; ///< A hash of where `store` has been asked to.
    /// Meanwhile the ledgers are ahead of the arrays, and ranks go their own ways.
    bool is_exchanging = false;
};

} // namespace Bacon::inline BACON_ABI::detail
