#pragma once

#include "passes/derive/gather.hh"

namespace bacon::passes::derive {

/// The edge tests, clamps and wrap-arounds of a slice, and the columns in which none has any
/// effect. A wrong guess at a test's usual outcome costs speed alone: it leaves few such columns.
class Margins {
  public:
    /// Emits the host's code.
    Margins(Builder& builder, Source& source, const Scatter& scatter, const Slice& slice);

    [[nodiscard]] bool exist() const { return !orders.empty(); }
    /// Narrows the columns from `first` up to `end`, for a block of the other variables' values. It
    /// begins at `point`, and has `lengths` where those are not one.
    void narrow(Values point, const std::map<int, int>& lengths, Value& first, Value& end);
    /// An op's result in those columns, if it is one of the tests.
    [[nodiscard]] Value settle(const Op& op, const Values& operands);

  private:
    struct Outcome {
        std::size_t greater = 0; ///< Which operand.
        std::int64_t turns = 0;  ///< Of a remainder: the quotient.
    };
    /// An operand, with the `rest` that the host has computed.
    struct Side {
        Affine sum;
        Value rest;
    };
    /// That `greater` exceeds `lesser` by `gap` or more.
    struct Order {
        Side greater, lesser;
        int gap;
    };

    [[nodiscard]] analysis::Linear form_of(Value value) const;
    void decide(const Op& op);
    [[nodiscard]] bool require(const analysis::Linear& greater, const analysis::Linear& lesser,
                               int gap);

    Builder& b;
    Source& source;
    const Scatter& scatter;
    int col; ///< Which variable.
    std::map<const Op*, Outcome> outcomes;
    std::map<Value, analysis::Linear> forms; ///< Of the clamps and remainders, where they are idle.
    std::vector<Order> orders;
};

} // namespace bacon::passes::derive
