// What some opcodes need to say beyond their operands. opcodes.def says which has which.
#pragma once

#include "ir/names.hh"

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace bacon::ir {

enum class Builtin : std::uint8_t {
#define FUNCTION(name) name,
#include "ir/builtins.def"
};
template <>
inline constexpr std::array names<Builtin>{
#define FUNCTION(name) #name,
#include "ir/builtins.def"
};

enum class Atomic : std::uint8_t { add, sub, xchg, min, max, bit_and, bit_or, bit_xor, cmpxchg };
template <>
inline constexpr std::array names<Atomic>{"add", "sub", "xchg", "min",    "max",
                                          "and", "or",  "xor",  "cmpxchg"};

enum class Call : std::uint8_t {
#define CALL(object, method) object##_##method,
#include "ir/calls.def"
};
template <>
inline constexpr std::array names<Call>{
#define CALL(object, method) #object "." #method,
#include "ir/calls.def"
};

/// What a work-item may ask about its place in the launch, with OpenCL's meaning.
enum class WorkItemIndex : std::uint8_t { global_id, global_size, group_id, local_id, local_size };
template <>
inline constexpr std::array names<WorkItemIndex>{"global_id", "global_size", "group_id", "local_id",
                                                 "local_size"};

/// How a loop is to run, where that is not the usual way.
enum class LoopMode : std::uint8_t {
    per_lane,    ///< One lane at a time.
    refills,     ///< Merged with the `refilled` loop inside it.
    refilled,    ///< A lane that leaves it goes straight on with the loop around it.
    unrolled,    ///< On a GPU, by the driver.
    spread,      ///< With a trip in each lane.
    spread_wide, ///< The same, with several vectors of trips at once.
    remainder,   ///< For the few trips that those leave over.
    transposed,  ///< A few trips at a time, so that each lane can move along its row in vectors.
    staggered,   ///< With the trips that all instances of a tile make in a loop of their own.
    descends,    ///< Down the columns of an array, whose rows it fetches ahead.
};
template <>
inline constexpr std::array names<LoopMode>{"per_lane",  "refills",     "refilled",  "unrolled",
                                            "spread",    "spread_wide", "remainder", "transposed",
                                            "staggered", "descends"};

/// Of a launch that is not just a BODY.
enum class Origin : std::uint8_t {
    step,
    aliased, ///< A copy of another, for when some of its arrays are the same.
    checks,  ///< Only those of another.
    part,    ///< One of several that make up a step, all of which run even if one faults.
    derived, ///< Made for a derivative.
};
template <>
inline constexpr std::array names<Origin>{"step", "aliased", "checks", "part", "derived"};

/// Of floating arithmetic that a `@reduce` allows to be regrouped.
enum class Order : std::uint8_t { any };
template <>
inline constexpr std::array names<Order>{"any_order"};

/// The operators that have an op of the same name, and that take values in any order.
enum class Combiner : std::uint8_t { add, multiply, minimum, maximum, bit_and, bit_or, bit_xor };
template <>
inline constexpr std::array names<Combiner>{"add",     "multiply", "minimum", "maximum",
                                            "bit_and", "bit_or",   "bit_xor"};

[[nodiscard]] inline bool picks(Combiner combiner) {
    return combiner == Combiner::minimum || combiner == Combiner::maximum;
}

/// For C's printf.
struct Format {
    std::string text;
    friend bool operator==(const Format&, const Format&) = default;
};

/// The operator of a `@reduce`, as messages name it: "+", "max", or the user's function.
struct Operator {
    std::string name;
    bool was_atomic = false; ///< If so, it may touch few elements of a large array.
    friend bool operator==(const Operator&, const Operator&) = default;
};

/// One step from a host's struct to a member of it.
struct PathStep {
    std::string name;
    bool is_hidden = false; ///< A part of a `Mesh` or a `Bvh`, which its class keeps private.
    friend bool operator==(const PathStep&, const PathStep&) = default;
};
using Path = std::vector<PathStep>;

using Attribute = std::variant<std::monostate, Builtin, Atomic, Call, WorkItemIndex, LoopMode,
                               Origin, Order, Combiner, Format, Operator, Path>;

} // namespace bacon::ir
