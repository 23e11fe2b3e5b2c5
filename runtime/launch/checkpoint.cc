#include "launch/checkpoint.hh"

namespace Bacon::inline BACON_ABI::detail {

Checkpoint::Checkpoint(std::span<const Argument> arguments, Of which) {
    for (const Argument& argument : arguments) {
        ArrayBuffer* array = array_in(argument);
        if (!array || argument.access == Access::read) continue;
        if (argument.access == Access::read_write || which == Of::all_arrays_written)
            saved.push_back({array, array->is_known_zero() ? nullptr : array->snapshot()});
    }
}

void Checkpoint::restore() const {
    for (const auto& [array, contents] : saved) {
        if (contents)
            array->restore(contents);
        else
            array->restore_zeros();
    }
}

} // namespace Bacon::inline BACON_ABI::detail
