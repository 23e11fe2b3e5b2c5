// What the parts of `differentiate` share.
#pragma once

#include "analysis/loops.hh"
#include "ir/launches.hh"

namespace bacon::passes::derive {

using namespace ir;

/// The ops from a `vary` to its `slope`.
using Scope = std::span<const Op>;

/// Thrown where a derivative cannot be taken.
struct Refusal {
    Location where;
    std::string reason;
};

/// Calls `visit(from, to)` for each value that an op, or any inside it, hands to a construct's
/// result or to a loop's parameter.
void for_each_merge(const Op& root, const std::function<void(Value, Value)>& visit);

/// The values that `counts` accepts, and that `links` lead to from `pending` through only such
/// values.
[[nodiscard]] std::set<Value> reached_from(Values pending, const std::multimap<Value, Value>& links,
                                           const std::function<bool(Value)>& counts);

/// The same op, without its regions.
[[nodiscard]] Op shell_of(const Op& op);

/// The exits inside a loop that end it.
[[nodiscard]] int ways_out(const Op& loop, const Op& part);

/// For a loop whose `int` goes up by one to a limit, and that ends in no other way.
[[nodiscard]] std::optional<analysis::CountedLoop> plain_count(const Symbols& symbols,
                                                               const Op& loop);

/// What a `reduce` does, where it has a derivative.
enum class Reducer { sum, least, greatest, other };
[[nodiscard]] Reducer reducer_of(const Op& reduce);

/// The extents with which each memory of a scope is declared.
[[nodiscard]] std::map<MemoryId, Values> declarations_in(Scope scope);

/// A memory of the same shape, which is nobody's parameter, view or alias.
[[nodiscard]] MemoryId memory_like(Symbols& symbols, MemoryId model,
                                   const std::string& prefix = "");

/// Declares a view like `model`, of the array of which `share` is one.
MemoryId view_of(Builder& builder, MemoryId model, Values extents, Value share,
                 const std::string& prefix = "");
[[nodiscard]] Value share_of(Builder& builder, MemoryId array);
[[nodiscard]] Value cloned(Builder& builder, Value share);
/// Ends a share that may be 0, by a view that does nothing else.
void let_go_of(Builder& builder, Value share, std::string name);

[[nodiscard]] int bytes_for(Type type);
/// Declares a variable for one value.
[[nodiscard]] MemoryId new_cell(Builder& builder, Type type);

/// A sum whose order does not matter, and in which a term that is zero may be left out.
[[nodiscard]] Value loose_sum(Builder& builder, Value a, Value b);
void add_into(Builder& builder, const Address& address, Value term);

using Combine = std::function<Values(const Values& old, const Values& fresh)>;
void append_reduce(Builder& builder, const Address& address, const Values& data,
                   std::vector<int> offsets, std::string name, const Combine& combine);
/// `@reduce +=` of scalars that lie one after another.
void append_sum(Builder& builder, const Address& address, const Values& scalars);

/// In a launch over `sizes`: a `long` that differs between instances, and counts from 0.
[[nodiscard]] Value instance_number(Builder& builder, const Values& sizes);
[[nodiscard]] Value instance_count(Builder& builder, const Values& sizes);

/// The sizes of a launch's range, with axis 0 first.
[[nodiscard]] inline Values range_of(const Op& launch) {
    return {launch.operands.begin(), launch.operands.begin() + launch.rank};
}

} // namespace bacon::passes::derive
