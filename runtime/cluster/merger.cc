#include "cluster/merger.hh"

#include "cluster/merge.hh"

#include <numeric>

namespace Bacon::inline BACON_ABI::detail {

Merger::Merger(Agreement& agreement, std::span<const Argument> arguments)
    : before(arguments, Checkpoint::Of::all_arrays_written), agreement(agreement) {
    for (ListBuffer* list : lists_in(arguments)) lists.emplace_back(list, list->extent(0));
}

void Merger::save(CallContext& context, ArrayBuffer& array, const ByteSet& bytes) {
    context.wait();
    for (const auto [first, end] : bytes) {
        const char* start = array.made()->part_to_read(first, end - first);
        saved.push_back({&array, first, {start + first, start + end}});
    }
}

bool Merger::merge() {
    for (const auto& [array, contents] : before.arrays()) {
        const std::span now(array->write(), array->bytes());
        const char* old = contents ? contents->to_host(Access::read) : nullptr;
        agreement.meet("array");
        if (merge_changes(agreement, now, old, array->element_bytes())) continue;
        undo();
        return false;
    }
    for (const auto& [list, kept] : lists) merge_list(*list, kept);
    return true;
}

void Merger::undo() {
    for (const auto& [array, first, contents] : saved) array->made()->write_part(first, contents);
    for (const auto& [list, kept] : lists) list->resize(kept);
    before.restore();
}

void Merger::merge_list(ListBuffer& list, std::size_t kept_before) {
    const std::size_t stride = list.record_stride();
    agreement.meet("count");
    const auto bytes =
        agreement.gather(static_cast<std::int64_t>((list.extent(0) - kept_before) * stride));
    char* records = list.resize(kept_before + std::reduce(bytes.begin(), bytes.end()) / stride);
    agreement.meet("list");
    merge_records(agreement, records + kept_before * stride, bytes, stride);
}

} // namespace Bacon::inline BACON_ABI::detail
