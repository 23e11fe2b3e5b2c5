// What a launch's arrays held before it, for when it has to run again.
#pragma once

#include "launch/array_buffer.hh"

#include <span>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

class Checkpoint {
  public:
    enum class Of { arrays_read_and_written, all_arrays_written };
    struct Saved {
        ArrayBuffer* array;
        std::shared_ptr<Storage> contents; ///< Null if they were zeros.
    };

    Checkpoint(std::span<const Argument> arguments, Of which);
    void restore() const;
    [[nodiscard]] const std::vector<Saved>& arrays() const { return saved; }

  private:
    std::vector<Saved> saved;
};

} // namespace Bacon::inline BACON_ABI::detail
