#include "cluster/delivery.hh"

#include <Bacon/Timer.hh>

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t longest_message = 1 << 30;
/// More than this is no halo, and goes straight from one array into the other.
constexpr std::size_t most_copied_bytes = 64 << 20;
constexpr double shared_memory_bytes_per_second = 2e9;

} // namespace

void Delivery::add(ArrayBuffer& array, const Demand& demand) {
    if (!array.ledger || !array.ledger->is_split()) return;
    const auto enlist = [&](std::vector<Message>& messages, ByteRun run, int rank) {
        total_bytes += run.size();
        for (; run.begin < run.end; run.begin += longest_message)
            messages.push_back(
                {&array, {run.begin, std::min(run.begin + longest_message, run.end)}, rank});
    };
    for (const auto& [run, owner] : array.ledger->borrow(demand.needed_by(ranks.rank)))
        enlist(received, run, owner);
    // Each begins with its own neighbour, so that not all send to one rank at once.
    for (int turn = 1; turn < ranks.size; ++turn) {
        const int rank = (ranks.rank + turn) % ranks.size;
        for (const ByteRun& run : array.ledger->lend(rank, demand.needed_by(rank)))
            enlist(sent, run, rank);
    }
}

void Delivery::prepare(bool wants_overlap) {
    if (total_bytes == 0) return;
    context.wait();
    is_copied = wants_overlap && total_bytes <= most_copied_bytes;
    if (is_copied && room.size() < total_bytes) room.resize(total_bytes);
    char* next = room.data();
    for (Message& message : sent) {
        const auto [first, end] = message.bytes;
        message.from = message.array->made()->part_to_read(first, end - first) + first;
        if (!is_copied) continue;
        message.from = static_cast<char*>(std::memcpy(next, message.from, end - first));
        next += end - first;
    }
    for (Message& message : received) {
        message.to = is_copied ? std::exchange(next, next + message.bytes.size())
                               : message.array->made()->part_to_write() + message.bytes.begin;
    }
}

void Delivery::start() {
    for (const Message& message : received)
        ranks.receive(message.to, static_cast<int>(message.bytes.size()), message.rank);
    for (const Message& message : sent)
        ranks.send(message.from, static_cast<int>(message.bytes.size()), message.rank);
}

bool Delivery::awaits(const ArrayBuffer& array, const ByteSet& bytes) const {
    return std::ranges::any_of(received, [&](const Message& message) {
        return message.array == &array && bytes.meets(message.bytes);
    });
}

bool Delivery::ends_soon() {
    const double patience = static_cast<double>(total_bytes) / shared_memory_bytes_per_second;
    for (const Timer timer; !poll();)
        if (timer.time() > patience) return false;
    return true;
}

void Delivery::finish() {
    ranks.wait();
    has_ended = true;
    if (!received.empty()) context.wait();
    for (const Message& message : received) {
        Storage& storage = *message.array->made();
        const auto [first, end] = message.bytes;
        if (is_copied)
            storage.write_part(first, {message.to, end - first});
        else
            storage.note_written(first, end - first);
    }
}

} // namespace Bacon::inline BACON_ABI::detail
