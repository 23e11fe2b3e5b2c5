#include "launch/buffers.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

void Buffers::end_unreachable() {
    for (auto next = arrays.begin(); next != arrays.end();) {
        const auto array = next++;
        if ((*array)->handles > 0 || (*array)->waiting_users > 0) continue;
        array->reset();
        vacant.splice(vacant.end(), arrays, array);
    }
    lists.remove_if([](const ListBuffer& list) { return list.handles == 0; });
}

bool Buffers::has_untouched_array() const {
    return std::ranges::any_of(
        arrays, [](const std::optional<ArrayBuffer>& array) { return array->is_untouched(); });
}

} // namespace Bacon::inline BACON_ABI::detail
