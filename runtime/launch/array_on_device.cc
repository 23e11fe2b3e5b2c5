// What an `ArrayBuffer` does to stay on a device that the host runs ahead of.
#include "launch/array_buffer.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Enough for a struct and its neighbours.
constexpr std::size_t piece_bytes = 256;
/// About so much can move in the time that one command takes.
constexpr std::size_t bytes_worth_a_command = 256 << 10;
constexpr std::size_t pieces_of_any_array = 16;

} // namespace

/// A new array takes the place of one that has ended, so that a loop needs no wait to free those.
void ArrayBuffer::prepare_for_queue() {
    pieces_moved = fetched_begin = fetched_end = 0;
    if (!is_own || is_handed_out || bytes() == 0 || (storage && !storage->is_blank())) return;
    const bool is_zero = storage ? storage->is_known_zero() : !is_whole(to_be_written);
    auto recycled = context.async()->recycle(bytes(), is_zero ? Contents::zero : Contents::any);
    if (!recycled) return;
    if (storage && storage->size() <= bytes_worth_a_command) context.keep_spare(storage);
    shared = storage = std::move(recycled);
}

bool ArrayBuffer::is_best_copied_on_device() {
    return made()->is_only_on_device() ||
           (storage->is_on_device() && !context.device().shares_memory && context.async());
}

bool ArrayBuffer::may_move_a_piece() {
    return pieces_moved++ < pieces_of_any_array + bytes() / bytes_worth_a_command;
}

bool ArrayBuffer::fetch_piece(std::size_t first, std::size_t count) {
    if (fetched_begin <= first && first + count <= fetched_end) return true;
    AsyncQueue* queue = context.async();
    if (!queue || !is_only_on_device() || context.device().shares_memory ||
        bytes() <= piece_bytes || !may_move_a_piece())
        return false;
    fetched_begin = first / piece_bytes * piece_bytes;
    fetched_end = std::min(std::max(fetched_begin + piece_bytes, first + count), bytes());
    queue->read_part({storage, fetched_begin}, fetched_end - fetched_begin);
    queue->wait();
    context.check_steps();
    return true;
}

void ArrayBuffer::poke(std::int64_t offset, const void* value, std::size_t count) {
    fetched_begin = fetched_end = 0;
    if (!is_own) context.check_steps();
    const std::span bytes(static_cast<const char*>(value), count);
    if (context.keeper &&
        context.attributed([&] { return context.keeper->store(*this, offset, bytes); }))
        return;
    AsyncQueue* queue = context.async();
    if (!queue || !storage || !(storage->is_only_on_device() || queue->holds(*storage)) ||
        !may_move_a_piece())
        return Buffer::poke(offset, value, count);
    readable = nullptr;
    context.attributed([&] {
        queue->write_part({storage, static_cast<std::size_t>(offset)}, bytes);
    });
}

void ArrayBuffer::restore_zeros() {
    if (AsyncQueue* queue = context.async()) return queue->zero(made());
    std::memset(write(), 0, bytes());
}

} // namespace Bacon::inline BACON_ABI::detail
