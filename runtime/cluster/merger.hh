// Gives every rank what the others write and push in one launch, to arrays that all hold whole.
#pragma once

#include "cluster/agreement.hh"
#include "cluster/byte_set.hh"
#include "launch/launcher.hh"

namespace Bacon::inline BACON_ABI::detail {

class Merger {
  public:
    /// Before the launch.
    Merger(Agreement& agreement, std::span<const Argument> arguments);
    /// Likewise, for this rank's slab of another array that the launch writes.
    void save(CallContext& context, ArrayBuffer& array, const ByteSet& bytes);

    /// After it. If the ranks' writes conflict, this puts all back as it was, and fails.
    [[nodiscard]] bool merge();

    const Checkpoint before;

  private:
    struct SavedRun {
        ArrayBuffer* array;
        std::size_t first;
        std::vector<char> contents;
    };

    void merge_list(ListBuffer& list, std::size_t kept_before);
    void undo();

    Agreement& agreement;
    std::vector<std::pair<ListBuffer*, std::size_t>> lists; ///< With their lengths before.
    std::vector<SavedRun> saved;
};

} // namespace Bacon::inline BACON_ABI::detail
