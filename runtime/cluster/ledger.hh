// Which rank holds each of an array's bytes. Every rank keeps its own ledger, and makes the same
// entries in it, so that both ends of a message know of it without asking.
#pragma once

#include "cluster/byte_set.hh"

#include <map>
#include <optional>
#include <span>

namespace Bacon::inline BACON_ABI::detail {

struct Holding {
    ByteRun bytes;
    int owner;
};

/// What the ranks may write to an array in one launch, each in places of its own.
struct Writes {
    /// Nothing if two ranks' bytes overlap.
    [[nodiscard]] static std::optional<Writes> of(std::span<const ByteSet> by_rank, int me);

    std::vector<Holding> holdings; ///< In order.
    ByteSet all, mine;
};

/// A byte's owner is the rank that wrote it last. One that has no owner is the same on every rank.
class Ledger {
  public:
    [[nodiscard]] bool is_split() const { return !owned.all.is_empty(); }
    [[nodiscard]] const Writes& owners() const { return owned; }

    // A rank needs some bytes. Each of these gives what has to be sent, and takes it as done.

    /// For this rank's needs.
    [[nodiscard]] std::vector<Holding> borrow(const ByteSet& needed);
    /// For another's.
    [[nodiscard]] ByteSet lend(int rank, const ByteSet& needed);

    /// Requires: each rank has what it writes to.
    void note(const Writes& writes);
    /// Every rank's SETUP stores the same to these bytes, and their owners keep them. Says whether
    /// this rank has to make the store.
    [[nodiscard]] bool note_store(const ByteRun& run);
    /// Gives an owner to each byte that has none. Requires: it has cleared them.
    void note_usual(const Writes& shares);
    /// Requires: every rank has these bytes.
    void forget_owners(const ByteSet& bytes);

    /// Bytes that are zero, but that this rank has not cleared. They have no owner.
    ByteSet uncleared;
    // How often SETUP has lacked an element since the last launch: everywhere, and on this rank.
    int fetches = 0;
    int clearings = 0;
    bool is_read_by_setup = false; ///< Likewise since then.

  private:
    void replace(const ByteSet& bytes, std::span<const Holding> holdings);

    Writes owned;
    ByteSet missing;
    std::map<int, ByteSet> lent; ///< What other ranks have of this one's.
};

} // namespace Bacon::inline BACON_ABI::detail
