// Reverse mode. To take a region back, it runs the region's ops again, and then passes each op's
// adjoints to its operands, last op first. A construct in it is taken back in the same way, so no
// value is ever stored but what loops carry. `remove_dead_code` then drops what was not needed.
//
// Memory is never restored. An op that would change what an earlier one needs gets a copy, which
// becomes the memory's current *version*. Only the arrays that an instance writes cannot be copied,
// and have a `Journal`.
#pragma once

#include "passes/derive/poles.hh"
#include "passes/derive/stages.hh"
#include "passes/derive/totals.hh"

namespace bacon::passes::derive {

class Reverser : public Builder {
  public:
    Reverser(Symbols& symbols, Scope scope, Reversal& reversal);

    /// Emits the whole scope, and has `rest` use its results.
    void reverse(Region& rest);

  private:
    using Ops = std::vector<const Op*>;
    using Versions = std::map<MemoryId, MemoryId>;
    using Owned = std::set<MemoryId>; ///< Memories whose current versions may be changed in place.

    /// An adjoint of zero mostly means that the result does not use the value, and then cancels
    /// even an infinite slope. But at a pole, as in `cos(sqrt(0))`, a zero that comes from a slope
    /// must not. So what comes of a pole also has a `bool` for being used. A memory that the
    /// poles watch has a second shadow, which counts the uses of each float.
    struct Adjoint {
        Value value;
        /// Nothing if it is used just where `value` is not zero. For a share, it is a share of the
        /// counts, or 0 if there are none.
        Value is_used;
    };
    using Adjoints = std::vector<Adjoint>;

    /// The variables that hold an `Adjoint`.
    struct Cells {
        Type type;
        MemoryId value, is_used;
    };

    /// An instance's record of what it has overwritten, for one array and one type of scalar.
    struct Journal {
        MemoryId array;
        Scalar scalar;
        MemoryId length;  ///< A variable.
        MemoryId entries; ///< None while they are only counted.
        Values extents;
    };

    /// The launch that is being taken back.
    struct Instance {
        const Op* launch = nullptr;
        std::set<MemoryId> own;
        Versions scratch; ///< Copies of the arrays in which it reads back what it has written.
        std::vector<Journal> journals;
        Value number;
        std::set<const Op*> loose_sums;
    };

    /// The states at the start of some of a loop's trips. Each tape has one part of all of them.
    struct Checkpoints {
        int slots = 0;
        MemoryId last_trip; ///< A variable: the number of the one that leaves.
        std::map<std::size_t, MemoryId> of_parameters;
        std::map<MemoryId, MemoryId> of_memories;
        std::map<std::size_t, MemoryId> of_journals;
        std::map<std::size_t, MemoryId> views; ///< That adopt the parameters which are shares.
        bool holds_arrays = false;
    };

    /// What the way back needs to know of an op.
    struct Step {
        const Op* op;
        bool is_active = false;
        Versions before;
        Values marks;              ///< The journals' lengths before it.
        std::set<MemoryId> filled; ///< See `arrays_filled_once`.
        std::optional<Totals> totals;
        std::optional<Checkpoints> checkpoints;
    };

    // replay.cc
    [[nodiscard]] Value now(Value value) const { return substituted(values, value); }
    [[nodiscard]] Values now(Values some) const;
    [[nodiscard]] MemoryId now(MemoryId memory) const;
    [[nodiscard]] Op now(const Op& op) const;
    [[nodiscard]] Values extents_of(MemoryId memory) const { return now(declared.at(memory)); }
    void run(const Op& op);
    void run(const Ops& ops);
    [[nodiscard]] Op copy_of(const Op& op, const std::function<void(const Op&)>& run_inner);
    void run_declaration(const Op& op);
    void look_for_pole(const Op& op);
    [[nodiscard]] std::int64_t repeated(std::int64_t fault);
    void make_writable(const Op& op, Owned& owned);
    [[nodiscard]] MemoryId copy_of(MemoryId memory);
    void copy_variable(MemoryId model, const Address& to, const Address& from);

    // reverse.cc
    void sweep(std::span<const Op* const> ops, Owned owned = {});
    void sweep(const Region& region) { sweep(ops_of(region)); }
    [[nodiscard]] static Ops ops_of(const Region& region);
    [[nodiscard]] Step prepare(const Op& op, Owned& owned);
    void advance(const Step& step);
    [[nodiscard]] Values take_back_all(const std::vector<Step>& steps, bool with_counts);
    void take_back(const Step& step);
    void take_back_construct(const Step& step);
    void take_back_arithmetic(const Op& op);
    void take_back_access(const Op& op);
    void take_back_handover(const Op& op);
    void take_back_share_of_counts(MemoryId memory, Value share);
    void plant(const Op& terminator);
    void plant_weights(const Op& slope);
    void add_cells(const Values& some);
    [[nodiscard]] Cells new_cells(Type type, bool with_use);
    [[nodiscard]] Adjoint read(const Cells& held);
    void copy(const Cells& to, const Cells& from);
    [[nodiscard]] Value adjoint(Value value) { return full_adjoint(value).value; }
    [[nodiscard]] Adjoint full_adjoint(Value value);
    [[nodiscard]] Adjoint chained(const Op& op, std::size_t operand, Adjoint seed);
    void contribute(Value value, Value term) { contribute(value, Adjoint{term}); }
    void contribute(Value value, Adjoint term);
    MemoryId shadow(MemoryId memory);
    [[nodiscard]] Address in_shadow(const Op& access);
    [[nodiscard]] Adjoint adjoint_at(MemoryId memory, Address place, Type type);
    [[nodiscard]] Address in_counts(MemoryId memory, Address place) const;
    [[nodiscard]] Value count_of(Adjoint term);
    void add_array(MemoryId memory, MemoryId sums, Value share);
    void find_plain_products(const Op& loop);
    void find_values_near_poles();
    [[nodiscard]] bool watches(auto place) const { return counts_uses && poles.watch(place); }
    [[nodiscard]] bool tracks_use(Value value) const;

    // reverse_loops.cc
    [[nodiscard]] Ops usual_trip(const Op& loop) const;
    [[nodiscard]] Ops last_trip(const Op& loop) const;
    void take_back_loop(const Step& step);
    void take_back_in_order(const Op& loop, const Totals& totals);
    void take_back_last_first(const Op& loop, const Checkpoints& checkpoints);
    void replay(const Op& loop, const Checkpoints& checkpoints, Value first, Value end);

    // checkpoints.cc
    [[nodiscard]] Checkpoints open_checkpoints(const Op& loop, const std::set<MemoryId>& filled);
    void run_and_save(const Op& loop, const Checkpoints& checkpoints);
    [[nodiscard]] Value slot_of(const Checkpoints& checkpoints, Value trip);
    [[nodiscard]] Address place_in(const Checkpoints& checkpoints, MemoryId tape, Value slot);
    void save(const Checkpoints& checkpoints, Value trip, const Values& carried, bool copies);
    void save_share(const Address& place, MemoryId model, Value share);
    enum class Use { again, last };
    Owned restore(const Op& loop, const Checkpoints& checkpoints, Value trip, Use use);
    [[nodiscard]] MemoryId restore_share(const Address& place, MemoryId model, Use use);

    // reverse_launches.cc
    void take_back_launch(const Op& launch);
    void check_repeatable(const Op& op) const;
    [[nodiscard]] Instance instance_of(const Op& launch);
    void make_room_for_journals(Instance& planned);
    void enter(Instance& entered, const std::function<void()>& body);
    [[nodiscard]] bool is_outside(MemoryId memory) const;
    void take_back_reduce(const Op& op);
    void run_outer_write(const Op& op);
    [[nodiscard]] bool uses_journals(const Op& op) const;
    [[nodiscard]] Values mark();
    void rewind(const Values& marks);
    [[nodiscard]] Address entry_of(const Journal& journal, Value index);

    Scope scope;
    Reversal& reversal;
    Activity activity;
    Poles poles;
    std::map<MemoryId, Values> declared;
    std::map<MemoryId, std::set<Scalar>> scalars; ///< With which each variable is accessed.
    std::set<const Op*> plain_products;
    std::set<Value> near_poles, near_exponentials; ///< Computed from one, with no memory between.

    // All of these go by the scope's own values, memories and labels.
    Substitution values;
    Versions versions;
    std::map<Label, Label> labels; ///< Of the constructs that are being run.
    Label escape;                  ///< Where an exit from all of those goes.
    std::unordered_map<Value, Cells> cells;
    Versions shadows; ///< Memories of adjoints. One that is missing is zero.
    Versions counts;  ///< Their second shadows, which come and go with the first.
    std::map<Label, Adjoints> at_exit, at_repeat; ///< The adjoints of what those take.

    std::set<MemoryId> finished; ///< Arrays that hold already what the ops would store.
    bool is_first_run = false;   ///< If so, checks and prints are the user's own.
    std::map<std::int64_t, std::int64_t> repeated_faults;
    Instance* instance = nullptr;

    /// Where counting would be slow, the first run sets this variable, and there is a second way
    /// back without counts for when it has not.
    MemoryId has_met_pole;
    bool counts_uses = true;
    bool is_in_first_launch = false; ///< In a launch of the first run.
};

/// A checkpoint's number is written in this base. Each digit costs one more run of the loop, and as
/// many checkpoints as it has values.
inline constexpr int radix_bits = 4;
inline constexpr int radix = 1 << radix_bits;

/// How many bits lie below the lowest digit of an `int` that is not zero.
[[nodiscard]] Value place_of_lowest_digit(Builder& builder, Value number);

} // namespace bacon::passes::derive
