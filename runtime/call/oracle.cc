#include <Bacon/detail/Oracle.hh>

#include "launch/array_buffer.hh"

#include <Bacon/Error.hh>

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <numeric>
#include <ucontext.h>

namespace Bacon::inline BACON_ABI::detail::host {

/// Gives each member of a group a stack of its own, so that it can stop at a barrier.
class Oracle::Turns {
  public:
    explicit Turns(int count) : members(count) {}

    void run(const std::function<void()>& work) {
        instance = &work;
        for (Member& member : members) {
            getcontext(&member.context);
            member.context.uc_stack = {member.stack.get(), 0, stack_bytes};
            member.context.uc_link = &scheduler;
            makecontext(&member.context, start, 0);
            member.has_ended = false;
        }
        while (!std::ranges::all_of(members, &Member::has_ended)) {
            for (running = 0; running < std::ssize(members); ++running) {
                current = this;
                if (!members[running].has_ended) swapcontext(&scheduler, &members[running].context);
                if (error) std::rethrow_exception(error);
            }
        }
    }

    void wait() { swapcontext(&members[running].context, &scheduler); }

    [[nodiscard]] int count() const { return static_cast<int>(members.size()); }

    int running = 0;

  private:
    static constexpr std::size_t stack_bytes = 2 << 20;

    struct Member {
        std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
        ucontext_t context{};
        bool has_ended = false;
    };

    static void start() {
        Turns& turns = *current;
        try {
            (*turns.instance)();
        } catch (...) {
            turns.error = std::current_exception();
        }
        turns.members[turns.running].has_ended = true;
    }

    static inline thread_local Turns* current = nullptr;
    std::vector<Member> members;
    const std::function<void()>* instance = nullptr;
    ucontext_t scheduler{};
    std::exception_ptr error;
};

struct Oracle::Record {
    std::vector<Buffer*> arrays;
    std::map<Buffer*, int> ids;
    std::exception_ptr first_fault;
};

Oracle::Oracle(Call& call, const KernelInfo& info)
    : call(call), info(info), record(std::make_unique<Record>()) {}

Oracle::~Oracle() = default;

void Oracle::group(int cols, int rows, int deps) {
    check_group(info, rank, range, size = {cols, rows, deps});
}

void Oracle::run_members(void (*run)(const void*), const void* instance) {
    const int count = size[0] * size[1] * size[2];
    if (!turns || turns->count() != count) turns = std::make_unique<Turns>(count);
    turns->run([=] { run(instance); });
}

int Oracle::member(int axis) const {
    int index = turns->running;
    for (int faster = 0; faster < axis; ++faster) index /= size[faster];
    return index % size[axis];
}

void Oracle::wait() { turns->wait(); }

void Oracle::remember(int site, std::initializer_list<std::int32_t> position,
                      std::initializer_list<std::int64_t> values) try {
    if (!record->first_fault) call.fail(site, values, position.begin(), rank);
} catch (const Error&) {
    record->first_fault = std::current_exception();
}

void Oracle::end_step() const {
    if (record->first_fault) std::rethrow_exception(record->first_fault);
}

void Oracle::finish() {
    call.finish();
    end_step();
}

int Oracle::number(std::int64_t share) {
    const auto [entry, is_new] =
        record->ids.try_emplace(&buffer_of(share), -1 - static_cast<int>(record->arrays.size()));
    if (is_new)
        record->arrays.push_back(entry->first);
    else
        --entry->first->handles;
    return entry->second;
}

std::int64_t Oracle::share(int id) const {
    Buffer& array = *record->arrays[-1 - id];
    ++array.handles;
    return share_of(array);
}

std::int64_t Oracle::bytes(int id) const {
    return static_cast<std::int64_t>(static_cast<ArrayBuffer*>(record->arrays[-1 - id])->bytes());
}

SerialList::SerialList(Call& call, const Oracle& oracle, const char* name, Site site,
                       std::size_t element_bytes)
    : call(call), oracle(oracle), name(name), site(site), element_bytes(element_bytes) {}

SerialList::~SerialList() = default;

char* SerialList::write() { return bytes.data(); }

int SerialList::size() const { return static_cast<int>(pushers.size()); }

std::int64_t SerialList::append(int dep, int row, int col) {
    pushers.push_back({oracle.steps, dep, row, col});
    const auto end = static_cast<std::int64_t>(bytes.size());
    bytes.resize(bytes.size() + element_bytes);
    return end;
}

std::int64_t SerialList::to_array() {
    const auto length = static_cast<std::int64_t>(bytes.size() / element_bytes);
    Buffer& elements = call.allocate(name, site, element_bytes, {length}, Contents::any);
    // The members of a group push in turns, not in the order of the range.
    std::vector<std::size_t> order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t push) { return pushers[push]; });
    char* next = elements.write();
    for (const std::size_t push : order)
        next = std::copy_n(bytes.data() + push * element_bytes, element_bytes, next);
    return share_of(elements);
}

} // namespace Bacon::inline BACON_ABI::detail::host
