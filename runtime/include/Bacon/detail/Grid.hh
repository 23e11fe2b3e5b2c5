// Cuts a launch's range into the work of each work-item. Axis 0 is $col.
#pragma once

#include <Bacon/detail/Call.hh>

#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// What the compiler decided for one variant of a kernel.
struct Tiling {
    /// What one work-item computes. A `strided` one is a *worker*: it takes every n-th position of
    /// its group's block along each axis, and has its own copies of the targets.
    enum Work { instance, instance_in_group, block, tile_in_group, whole_group, strided };
    Work work;
    int tile[3]; ///< Of a work-item, or of its whole group if it has one.
    int group[3];
    int dimension[3];     ///< Which of the launch's counts the blocks along each axis.
    int largest_block[3]; ///< Or 0.
    int inner_axis;
    int least_block;            ///< Along the inner axis, once each core has a block.
    std::int64_t instance_cost; ///< In additions, roughly.
    bool shifts_last_tile;
    bool packs;
    bool needs_one_rank;
    bool cost_is_guess;   ///< Whether an instance has loops of unknown length.
    bool masks_small_box; ///< Whether a fast box may be smaller than a tile.
    int lane_axis = 0;    ///< Along this one, it then need not be whole tiles either.
    /// Whether a cluster must have the blocks of one process, for a `@reduce` to round as there.
    bool keeps_its_cut = false;
    unsigned totals = 0; ///< A bit for each target of which a strided group makes only one copy.
};

/// Part of a range, by axis; or of an array, by dimension, with the slowest first and 1s before it.
struct Box {
    std::array<std::int64_t, 3> begin{}, end{};

    [[nodiscard]] std::int64_t length(int axis) const { return end[axis] - begin[axis]; }
    [[nodiscard]] bool is_empty() const {
        return length(0) <= 0 || length(1) <= 0 || length(2) <= 0;
    }
};

/// Throws unless a `@group` divides the range.
void check_group(const KernelInfo& info, int rank, const std::array<int, 3>& range,
                 const std::array<int, 3>& group);

/// Generated code describes the launch, calls `cut`, and then asks for the answers.
class Grid {
  public:
    explicit Grid(Call& call);
    ~Grid();
    Grid(const Grid&);
    Grid(Grid&&) noexcept;

    /// Begins one of the kernel's launches.
    void use(const KernelInfo& launch, const Tiling* its_variants);
    void open(int cols, int rows, int deps);
    void group(int cols, int rows, int deps);
    /// Shrinks the fast box until `col * $col + row * $row + dep * $dep + constant >= 0` all over
    /// it.
    void require(std::int64_t col, std::int64_t row, std::int64_t dep, std::int64_t constant) {
        const Wide least = cuts[0].least(col) + cuts[1].least(row) + cuts[2].least(dep) + constant;
        if (least < 0) shrink({col, row, dep}, least);
    }
    /// There is a `@reduce` target, of which blocks that differ along other axes need copies.
    void share(unsigned owned_axes, std::int64_t slots, std::int64_t slot_bytes);
    [[nodiscard]] bool prefers_atomics(std::int64_t target_bytes);
    void reserve(std::int64_t instance_bytes, std::int64_t group_bytes);
    /// Drops the fast box if packing it, at `trips` for each point along `axes`, would copy more
    /// than the operand holds.
    void limit_panels(unsigned axes, int trips, std::int64_t elements);
    /// Whether lanes are to run on from each row of the fast box into the next. They can if the
    /// rows of the arrays `adjoin`.
    [[nodiscard]] bool join_rows(bool adjoin);
    void cut(bool has_fast_body);

    /// Block i starts at `anchor + i * block`, but the first at 0; the last ends with the range.
    [[nodiscard]] int anchor(int axis) const { return cuts[axis].anchor; }
    [[nodiscard]] int block(int axis) const { return static_cast<int>(cuts[axis].block); }
    [[nodiscard]] int blocks(int axis) const { return static_cast<int>(cuts[axis].blocks()); }
    /// The fast box.
    [[nodiscard]] int low(int axis) const { return cuts[axis].low; }
    [[nodiscard]] int high(int axis) const { return cuts[axis].high; }
    [[nodiscard]] std::int64_t packed_width(int axis) const;
    /// What the numbers of blocks are to be multiplied by, where some may take longer than others.
    [[nodiscard]] std::int64_t shuffle() const;
    [[nodiscard]] std::int64_t copies(unsigned owned_axes) const;

    /// A byte for each axis: the logarithm of how many workers a block has along it.
    [[nodiscard]] int strides() const { return stride_bits; }
    /// The copies of a target that is among the `totals`.
    [[nodiscard]] std::int64_t totals() const;
    /// Those of a target whose partial results come in a list.
    [[nodiscard]] std::int64_t copies_for_list(std::int64_t slots) const;
    /// Whether the host has no copies to merge.
    [[nodiscard]] bool spares_host() const { return is_empty() || device.merges; }

    /// Whether the variant is other than simt.
    [[nodiscard]] bool has_lanes() const { return device.lanes > 1; }

    /// None for an empty range; two where the first packs operands.
    [[nodiscard]] int launches() const;
    [[nodiscard]] Shape shape(bool is_packing) const;

    // What follows is for running a launch in parts.

    __extension__ using Wide = __int128;

    struct Cut {
        int size = 0;
        int low = 0;
        int high = 0;
        int anchor = 0;
        std::int64_t block = 1;

        /// Of `factor` times a position in the fast box.
        [[nodiscard]] Wide least(std::int64_t factor) const {
            return Wide{factor} * std::int64_t{factor > 0 ? low : high - 1};
        }
        [[nodiscard]] std::int64_t blocks() const {
            return size - anchor > block ? (size - anchor + block - 1) / block : 1;
        }
    };

    using Cuts = std::array<Cut, 3>;

    [[nodiscard]] const Tiling& chosen() const { return *tiling; }
    [[nodiscard]] Box range() const { return {{}, {cuts[0].size, cuts[1].size, cuts[2].size}}; }
    [[nodiscard]] bool has_joined_rows() const { return joins_rows; }
    /// Whether its blocks have copies of a target, and so must stay as they are.
    [[nodiscard]] bool has_targets() const;
    /// The instances that a block may compute.
    [[nodiscard]] Box block_at(const std::array<int, 3>& index) const;
    /// Cuts in which the second of three blocks along each axis is `box`, and no tile leaves that.
    [[nodiscard]] Cuts part(const Box& box) const;

  private:
    /// The blocks that a launch was last given, and what that depended on.
    struct Plan {
        const Tiling* tiling;
        std::array<std::int64_t, 3> blocks{};
        std::vector<std::int64_t> circumstances{};
    };

    struct Target {
        unsigned owned_axes;
        std::int64_t slots;
        std::int64_t slot_bytes;
    };

    [[nodiscard]] bool is_empty() const {
        return cuts[0].size <= 0 || cuts[1].size <= 0 || cuts[2].size <= 0;
    }
    [[nodiscard]] bool has_fast_box() const { return cuts[0].low < cuts[0].high; }

    [[nodiscard]] double work() const;
    [[nodiscard]] bool can_afford_copies() const;
    void shrink(const std::array<std::int64_t, 3>& factors, Wide least);

    void recall_or_choose_blocks();
    void choose_blocks();
    void choose_strides();
    [[nodiscard]] int stride(int axis) const { return 1 << (stride_bits >> 8 * axis & 255); }
    [[nodiscard]] bool can_afford_workers() const;
    bool resize_blocks(int axis, std::int64_t length);

    Call& call;
    const KernelInfo* info = nullptr;
    const Tiling* variants = nullptr;
    const Tiling* tiling = nullptr;
    DeviceTraits device{};
    Cuts cuts;
    std::array<int, 3> group_size{1, 1, 1};
    std::vector<Target> targets;
    int stride_bits = 0;
    int longest_packed_loop = 0;
    bool uses_atomics = false;
    bool joins_rows = false;
    bool has_cut = false;
    std::vector<Plan> plans;
    std::vector<std::int64_t> current_circumstances;
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
