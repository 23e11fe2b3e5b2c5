// What generated code asks of the runtime. None of it is public.
#pragma once

#include <Bacon/detail/ArrayBase.hh>
#include <Bacon/detail/MachineCode.hh>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>

namespace Bacon {
inline namespace BACON_ABI {

class Kernel;

namespace detail {

class Grid;
class Reach;

struct Site {
    const char* file;
    int line;
};

struct FaultSite {
    enum Kind { index, pointer, division, user, extent, rule, slice };
    Kind kind;
    Site site;
    const char* text; ///< The name of the array or pointer (which may be empty), or the message.
    int rank;         ///< Of an index.
    bool has_batch = false; ///< Whether its last two values are `$batch` and `$dep`.
};

/// The first argument of every OpenCL kernel, all zero until an instance faults.
struct FaultRecord {
    std::int32_t site;        ///< One more than an index into `KernelInfo::faults`.
    std::int32_t position[3]; ///< $col, $row, $dep; -1 for an axis that the range lacks.
    std::int64_t values[10];  ///< Indices and straight after them extents, or the user's data.
};

/// One `printf` of BODY. Each conversion takes 4 bytes, or 8 if it has an `l`.
///
/// A kernel that prints takes a buffer of `uint`s after its fault record: how many words follow the
/// first two, how many of those are claimed, and then records. A record is the index of its format,
/// and the arguments. Where one does not fit, an index of all ones ends them.
struct PrintFormat {
    const char* text;
    int argument_words;
};

/// The `constexpr` tables that a kernel keeps in the device's constant memory.
struct Tables {
    std::uint64_t bytes = 0;
    const char* largest = "";
    Site use{}; ///< Of the largest.
};

/// What `--exact` needs of a device's `float`s in one kernel. Each includes the one before.
enum class Exactness { none, arithmetic, division };

/// What one of a launch's arguments is, if the runtime may change it to run part of the range.
struct Role {
    enum Kind : std::uint8_t {
        other,
        anchor,
        block,
        blocks,
        low,
        high,
        joins_rows,
        shuffle,
        pitch
    };
    Kind kind = other;
    std::uint8_t number = 0; ///< An axis; or the dimension whose extent in memory a pitch is.
    std::uint16_t array = 0; ///< Of a pitch: which argument.
};

/// One launch of a kernel, as static data. Each variant is a program of its own: the prelude and
/// then one of `sources`, which has one OpenCL kernel. Its parameters start with the macro
/// `BACON_RANK_SHARE`, which the runtime defines as nothing, or on a cluster as one more parameter
/// and a comma. No other function may call `get_global_id` or its kin, which a cluster redefines.
struct KernelInfo {
    const char* name;
    const char* entry_point; ///< The OpenCL kernel's name.
    const char* prelude;
    /// For simt, and for 4, 8 and 16 lanes.
    std::array<const char*, 4> sources;
    const FaultSite* faults;
    int rank; ///< How many axes the range has.
    bool uses_double;
    bool uses_long_atomics;
    bool prints;
    const PrintFormat* formats = nullptr;
    Exactness exactness = Exactness::none;
    Tables tables{};
    bool has_groups = false; ///< Whether its instances share local memory or barriers.
    const MachineCode* machine_code = nullptr;
    const Role* roles = nullptr; ///< One for each argument, if the launch tells its `Reach`.
    /// If so, it takes the fault record of the steps before it, ahead of its own. Where that is
    /// set, it only copies it. Machine code does not, since its faults are seen at once.
    bool is_step = false;
    /// The runtime's key for this kernel's programs: an address may be reused after `dlclose`.
    mutable std::atomic<std::uint64_t> identity{0};
    mutable std::atomic<void*> cpu_program{nullptr}; ///< What the CPU device remembers of it.
};

enum class Access { read, write, read_write };
enum class Contents { zero, any };

/// An array, as one call sees it. The call owns it, and may end it once it has no handles.
class Buffer {
  public:
    [[nodiscard]] virtual int extent(int dimension) const = 0; ///< Slowest first.
    /// The current contents, valid until the next launch. Both wait for those that they depend on.
    [[nodiscard]] virtual const char* read() = 0;
    [[nodiscard]] virtual char* write() = 0;
    /// The same, where only these bytes need be current. It may set `readable` and `writable`.
    [[nodiscard]] virtual char* with_part(std::int64_t offset, std::int64_t bytes, Access access);
    /// Stores a few bytes. A device that has the array gets them in its turn.
    virtual void poke(std::int64_t offset, const void* value, std::size_t bytes);
    /// Makes `array`, of the same rank and element size, a handle to these contents.
    virtual void share_with(ArrayBase& array) = 0;
    /// The same for a slice, which begins at element `first`.
    void share_part_with(ArrayBase& array, std::int64_t first, Indices extents);
    /// Of a list: a new array of its elements so far.
    [[nodiscard]] virtual Buffer& to_array() { return *this; }

    const bool is_list;
    int handles = 1;
    // What host code has been given by `read` and `write`, since the last launch on it.
    const char* readable = nullptr;
    char* writable = nullptr;

  protected:
    explicit Buffer(bool is_list) : is_list(is_list) {}
    ~Buffer() = default;
};

/// Host code passes buffers around as numbers.
[[nodiscard]] inline std::int64_t share_of(Buffer& buffer) {
    return reinterpret_cast<std::intptr_t>(&buffer);
}
[[nodiscard]] inline Buffer& buffer_of(std::int64_t share) {
    return *reinterpret_cast<Buffer*>(share); // NOLINT(performance-no-int-to-ptr)
}

/// An argument of an OpenCL kernel. An empty buffer arrives as a valid one of at least one element.
/// A list arrives as three: its records, an `int` capacity, and two zeroed `uint`s.
///
/// A record is a `long`, the instance's place in serial order, followed by the element, padded to a
/// multiple of 8 bytes. Pushes claim slots in batches, with `atomic_add` on the first `uint`. They
/// fill them if the capacity allows, and set the second `uint` if the count passes INT_MAX.
struct Argument {
    template <class T>
    Argument(const T& scalar) : scalar(scalar) {}
    Argument(Buffer& buffer, Access access) : buffer(&buffer), access(access) {}

    DeviceArgument scalar;
    Buffer* buffer = nullptr;
    Access access = Access::read;
};

/// Where a launch runs on a cluster. Every rank has its results afterwards.
enum class Spread {
    on_one_rank,   ///< For work-groups that talk to each other, through atomics.
    across_ranks,  ///< Each work-group on one rank.
    on_every_rank, ///< For scratch arrays that are quicker to compute again than to send.
};

/// How much a launch computes.
struct Workload {
    double amount = 0;     ///< In additions, roughly; 0 if nothing is known.
    bool is_guess = false; ///< Whether it rests on loops of unknown length.
};

struct Shape {
    std::array<std::size_t, 3> global{1, 1, 1};
    std::array<std::size_t, 3> local{1, 1, 1}; ///< Divides `global`.
    /// Whether the user's `@group` set `local`. If not, the runtime may halve it to fit the device.
    bool fixed_group = false;
    Spread spread = Spread::on_one_rank;
    /// The user's `@group`, where each work-item runs a whole one.
    std::array<std::size_t, 3> members{1, 1, 1};
    Workload work{};
};

struct DeviceTraits {
    int lanes;         ///< Of the variant that this call runs; 1 for simt.
    int compute_units; ///< On a cluster, of all the ranks together.
    bool is_cpu;
    int ranks = 1;
    bool merges = false; ///< Whether it combines the copies of a `@reduce` target by itself.
    bool steals_work = false;
};

/// The copies of one `@reduce` target, for the launch that merges them on a device.
struct Copies {
    std::int32_t number; ///< Of the target, among those of its launch.
    std::int32_t span;   ///< How many slots one update may touch.
    std::int32_t count;
    std::int32_t slots;
    std::int32_t entries; ///< Of the list that partial results come in, if they do.
};

/// One call of a kernel, from its arguments to its result. Every failure is a `Bacon::Error`.
class Call {
  public:
    /// Touches no device: a call that never launches needs no driver.
    Call(const Kernel& owner, const KernelInfo& info);
    ~Call(); ///< Waits for what was launched.
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    /// On a cluster, makes the call fail unless this scalar argument is the same on every rank.
    template <class T>
    void expect_same(const char* name, const T& scalar) {
        expect_same(name, &scalar, sizeof scalar);
    }
    void expect_same(const char* name, const void* bytes, std::size_t count);

    /// Bind every array that is written before any that is only read: one of those that overlaps
    /// a written array is copied.
    Buffer& bind(const char* name, const ArrayBase& array, int rank, Access access);
    template <class A>
    Buffer& bind(const char* name, const A& array, Access access) {
        return bind(name, array, rank_of<A>, access);
    }
    Buffer& allocate(const char* name, Site site, std::size_t element_bytes,
                     std::initializer_list<std::int64_t> extents, Contents contents);
    /// The next launch writes this box of a new array before it reads it, or else faults. The box
    /// is a beginning and an end along each axis, slowest first.
    void will_overwrite(Buffer& array, std::initializer_list<std::int64_t> box);
    /// Fails as `allocate` would for extents that no array can have.
    void check_extents(const char* name, Site site, std::initializer_list<std::int64_t> extents);
    /// Takes a handle to an array, and gives one to a copy. Both are the addresses of `Buffer`s.
    [[nodiscard]] std::int64_t clone(std::int64_t share);
    /// The same for `count` elements, which move from one position to another. The copy has the
    /// last `rank` of these extents, and nothing may read the rest of it.
    [[nodiscard]] std::int64_t clone_part(std::int64_t share, std::int64_t from, std::int64_t to,
                                          std::int64_t count, int rank, int batch, int deep,
                                          int rows, int cols);
    /// After its launch, `share_with` gives the elements in serial order.
    Buffer& list(const char* name, Site site, std::size_t element_bytes);

    /// Begins one of the kernel's launches. Until `end_step`, arrays outlast their handles.
    void use(const KernelInfo& launch);
    /// Where the launch describes itself.
    [[nodiscard]] Reach& reach();
    /// What it has said there so far are its footprints. Its instances may differ widely in cost.
    void keep_footprints(bool is_uneven);
    /// Throws if an instance is known to have faulted. An OpenCL device is not waited for: it skips
    /// the steps that follow a fault, and the call throws before the host can see an effect.
    void end_step();
    /// For a launch that is only part of a step.
    void end_part();
    /// Waits for the steps that have ended, and throws if one faulted.
    void check_steps();
    [[nodiscard]] DeviceTraits device();
    /// Whether a launch of so many costly instances keeps the device busy.
    [[nodiscard]] bool is_worth_a_launch(std::int64_t instances);
    /// Whether it takes thousands of instances to do so.
    [[nodiscard]] bool is_wide();
    /// Builds the program with `-DBACON_CONSTANT_<n>=value`, for the n-th value given, from 0.
    void specialise(std::int64_t value);
    /// Checks, before anything is built, that each work-item's and each group's arrays fit.
    void reserve(std::int64_t private_bytes, std::int64_t local_bytes);
    /// Queues the kernel, with the fault record before `arguments`. Where a list overflows, puts
    /// back the `read_write` buffers, grows the list and runs again. Given its `grid`, the launch
    /// may wait for those that read its results, and then run a few rows at a time.
    void launch(const Shape& shape, std::initializer_list<Argument> arguments,
                const Grid* grid = nullptr);
    /// After a launch: queues the kernel that merges one target's copies into it. That takes
    /// `arguments`, each list as an array in the order of its slots. Then come the target's number,
    /// the span, the first slot, the work-items that share a slot, and the rest of `copies`.
    void merge(const KernelInfo& info, const Copies& copies,
               std::initializer_list<Argument> arguments);
    /// A few bytes that the call keeps on its device. Each `number` has one size.
    [[nodiscard]] Buffer& cell(int number, std::size_t bytes);
    /// Whether only the device has the array, and its launches can take numbers from cells.
    [[nodiscard]] bool can_defer(Buffer& array);
    /// Copies on the device. Requires: `can_defer(from)`.
    void copy(Buffer& from, std::int64_t offset, Buffer& to, std::int64_t place, std::size_t bytes);
    /// Waits, and throws if an instance faulted. Borrowed memory then holds its results.
    void finish();

    // A loop of SETUP, each trip of which only fills its own row of some arrays, names those, and
    // asks which of its trips to make. On a cluster those are a share.
    void writes_rows(Buffer& array, std::initializer_list<int> /*nothing*/);
    [[nodiscard]] int first_row(int first, int limit);
    [[nodiscard]] int row_limit() const;
    void end_rows();

    /// Throws a fault of host code. In the oracle, that may be at a `position` with `rank` axes.
    [[noreturn]] void fail(int site, std::initializer_list<std::int64_t> values,
                           const std::int32_t* position = nullptr, int rank = 0);

  private:
    struct State;
    std::unique_ptr<State> state;
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
