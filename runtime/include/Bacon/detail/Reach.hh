// What part of each array a part of a launch's range reads and fills.
#pragma once

#include <Bacon/detail/Grid.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// Generated code builds the body's indices up from its axes, and the runtime then bounds them over
/// any box. Each `int` that is returned names an interval.
class Reach {
  public:
    /// Whether a description would be of any use.
    [[nodiscard]] bool open() const { return is_wanted; }
    /// Whether ranks share the launch, and so want its footprints first.
    [[nodiscard]] bool is_shared() const { return has_ranks; }

    int axis(int number) { return make({Kind::axis, 0, 0, number}); }
    int between(double low, double high);

    // Of integers. One that may not fit an `int` may have wrapped, and so has no bounds.
    int add(int a, int b) { return make({Kind::add, a, b}); }
    int multiply(int a, int b) { return make({Kind::multiply, a, b}); }
    int divide(int a, int b) { return make({Kind::divide, a, b}); }
    int remainder(int a, int b) { return make({Kind::remainder, a, b}); }
    int halve(int a, int times) { return make({Kind::halve, a, a, times}); }
    int truncate(int a) { return make({Kind::truncate, a, a}); }
    int as_unsigned(int a) { return make({Kind::as_unsigned, a, a}); }
    int mask(int a, int b) { return make({Kind::mask, a, b}); }
    int add_longs(int a, int b) { return make({Kind::add_longs, a, b}); }
    int multiply_longs(int a, int b) { return make({Kind::multiply_longs, a, b}); }

    // Of floats, however they are rounded.
    int add_floats(int a, int b) { return make({Kind::add_floats, a, b}); }
    int multiply_floats(int a, int b) { return make({Kind::multiply_floats, a, b}); }
    int divide_floats(int a, int b) { return make({Kind::divide_floats, a, b}); }
    int floor(int a) { return make({Kind::floor, a, a}); }

    int minimum(int a, int b) { return make({Kind::minimum, a, b}); }
    int maximum(int a, int b) { return make({Kind::maximum, a, b}); }
    int either(int a, int b) { return make({Kind::either, a, b}); }
    /// What is left of `a`, where it is known to be at least `b + gap`, or at most `b - gap`.
    int at_least(int a, int b, int gap) { return make({Kind::at_least, a, b, gap}); }
    int at_most(int a, int b, int gap) { return make({Kind::at_most, a, b, gap}); }
    /// 1 where `a + gap <= b`, and 0 elsewhere.
    int is_below(int a, int b, int gap) { return make({Kind::is_below, a, b, gap}); }
    /// `a`, or nothing if `truth` is never 1.
    int provided(int a, int truth) { return make({Kind::provided, a, truth}); }

    /// No instance faults if `small + gap <= big` for all of these.
    void check(int small, int big, int gap);
    /// It loads from the array only at these indices. Its arguments have the array's pitches.
    void reads(Buffer& array, std::initializer_list<int> indices);
    /// It does nothing but store to arrays, of which this is one. Each index is the first number of
    /// a pair, which is an axis or else -1, plus the second. Its arguments have the array's
    /// pitches.
    void fills(Buffer& array, std::initializer_list<int> indices);
    /// One access, as the members of `Touch` after `array`. A launch's footprints are all of those
    /// to arrays that any launch may write.
    void touches(Buffer& array, std::initializer_list<int> numbers);

    // The rest is for the runtime. Arrays have three dimensions there, as in a `Box`.

    /// Up to this extent, a body may have an array's own extent compiled in as its pitch.
    static constexpr int longest_whole_extent = 64;

    struct Interval {
        double low, high;
    };
    struct Read {
        Buffer* array;
        std::array<int, 3> indices; ///< -1 for a dimension that it lacks.
    };
    struct Fill {
        Buffer* array;
        std::array<int, 3> axes, shifts;
    };
    enum class Use : std::uint8_t { reads, writes, combines };
    struct Touch {
        Buffer* array;
        Use use;   ///< It `combines` into the copies of a `@reduce` target.
        int guard; ///< The truth that it is made, or -1.
        int bytes; ///< If any, it moves so many, and its one index is their offset.
        int rank;  ///< With no indices, it may be anywhere.
        std::array<int, 4> indices;
    };
    enum class Kind : std::uint8_t {
        axis,
        between,
        add,
        multiply,
        divide,
        remainder,
        halve,
        truncate,
        as_unsigned,
        mask,
        add_longs,
        multiply_longs,
        add_floats,
        multiply_floats,
        divide_floats,
        floor,
        minimum,
        maximum,
        either,
        at_least,
        at_most,
        is_below,
        provided
    };
    struct Node {
        Kind kind;
        int a, b;
        int number = 0;
        Interval given{};
    };

    /// Of a node that is neither an axis nor given.
    [[nodiscard]] static Interval result_of(const Node& node, Interval a, Interval b);

    void clear(bool wanted);
    /// Puts `as` in place of `array`.
    void rename(const Buffer& array, Buffer& as);
    /// Gives each interval, over a box of the range.
    void evaluate(const Box& instances, std::vector<Interval>& intervals) const;
    [[nodiscard]] bool cannot_fault(const Box& instances) const;
    /// Makes `evaluate` quicker.
    void keep_only_reads();

    std::vector<Read> all_reads;
    std::vector<Fill> all_fills;
    std::vector<Touch> all_touches;
    std::vector<Node> nodes; ///< Each follows its operands.
    bool has_ranks = false;

  private:
    struct Check {
        int small, big, gap;
    };

    int make(const Node& node);
    [[nodiscard]] static Interval combined(const Node& node, Interval a, Interval b);

    bool is_wanted = false;
    std::vector<Check> checks;
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
