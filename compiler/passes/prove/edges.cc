#include "passes/prove/edges.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::Linear;

namespace {

constexpr std::int64_t widest_border = 64;

} // namespace

Edges::Edges(const Symbols& symbols, const Launch& launch, const Host& host)
    : symbols(symbols), strides(symbols, launch.fast->body) {
    strides.definitions.add(host.function.body);
    for (int axis = 0; axis < 3; ++axis) add_size(axis, launch.sizes[axis]);
    if (launch.row_length) add_size(0, launch.row_length);
    walk(launch.fast->body, [&](const Op& op) {
        if (const auto loop = analysis::counted(symbols, op)) {
            counters.insert(loop->counter);
            limits.emplace(loop->counter, strides.form(loop->limit));
            if (analysis::trip_count(symbols, *loop).value_or(widest_border + 1) <= widest_border)
                short_counters.insert(loop->counter);
            for (const Value bound : {loop->first, loop->limit}) {
                add_radii(bound);
                loop_ends.insert(bound);
            }
        }
        // A counter that is scaled by a step still only reaches around its instance.
        if (op.code == Opcode::multiply && strides.dependence.of(op) == 0 &&
            std::ranges::any_of(op.operands, [&](Value factor) { return is_counted(factor); }))
            counters.insert(op.result());
        if (is_access(op)) add_indices(address_of(op));
        for (const Value side : is_comparison(op.code) ? op.operands : Values{})
            add_if_rounded_size(side);
        // Such a loop may bring an index back into its range.
        if (op.code == Opcode::loop && op.operands.size() == 1 && !analysis::counted(symbols, op))
            add_index(op.operands.front(), 0);
        if (op.code == Opcode::remainder && strides.form(op.operands[0]).constant != 0 &&
            !symbols.constant(op.operands[1]))
            wrapped.insert(op.operands[1]);
    });
}

std::optional<int> Edges::greater_side(Value a, Value b) const {
    const Linear difference = halved(strides.form(a).plus(strides.form(b), -1));
    if (is_diagonal(difference) || is_seam(difference)) return std::nullopt;
    // An index may move against an axis, as a weight's does in `w[k - $col]`.
    const int likelier = std::ranges::max(difference.axes) > 0 ? 1 : -1;
    for (const int sign : {likelier, -likelier}) {
        const Linear position = Linear{}.plus(difference, sign);
        if (!is_position(position)) continue;
        if (is_near_end(position)) return sign > 0 ? 1 : 0;
        if (is_near_start(position)) return sign > 0 ? 0 : 1;
    }
    return std::nullopt;
}

bool Edges::is_ambiguous(const Op& clamp) const {
    const Linear difference = strides.difference(clamp.operands[0], clamp.operands[1]);
    const auto is_part = [](const auto& term) { return term.second > 0; };
    for (int axis = 0; axis < 3 && loop_ends.contains(clamp.result()); ++axis) {
        const auto& parts = sizes[axis].front().terms;
        if (difference.axes[axis] != 0 && std::ranges::count_if(parts, is_part) > 1 &&
            std::ranges::any_of(difference.terms,
                                [&](const auto& term) { return parts.contains(term.first); }))
            return true;
    }
    return false;
}

std::optional<int> Edges::turns(Value dividend, Value size) const {
    for (const int k : {0, 1}) {
        const Linear position = strides.form(dividend).plus(strides.form(size), -k);
        // With nothing added, it is more likely a pattern that repeats.
        if (k == 0 && position.constant == 0 && position.terms.empty() && !wrapped.contains(size))
            continue;
        const auto may_be_far = [&](const auto& term) {
            return !counters.contains(term.first) && !radii.contains(term.first) &&
                   !is_half_of_radius(term.first);
        };
        if (is_position(position) && is_near_start(position) &&
            std::ranges::none_of(position.terms, may_be_far) &&
            is_near_end(position.plus(strides.form(size), -1))) {
            return k;
        }
    }
    return std::nullopt;
}

bool Edges::is_wrapped_by(Value value, Value mask) const {
    const Linear& position = strides.form(value);
    const Linear size = strides.form(mask).plus({.constant = 1});
    return is_position(position) && is_near_start(position) &&
           moving_part(position).terms == position.terms &&
           any_size(position, [&](const Linear& own) { return own == size; });
}

/// Whether it compares an axis with another of its length, or with a counter that runs as far,
/// and so cuts the work in half.
bool Edges::is_diagonal(const Linear& difference) const {
    for (const auto& [term, factor] : difference.terms) {
        for (int axis = 0; axis < 3 && limits.contains(term); ++axis) {
            if (difference.axes[axis] == -factor && limits.at(term) == sizes[axis].front() &&
                !limits.at(term).is_constant())
                return true;
        }
    }
    const auto [least, most] = std::ranges::minmax_element(difference.axes);
    return *least < 0 && *most > 0 &&
           sizes[least - difference.axes.begin()].front() ==
               sizes[most - difference.axes.begin()].front();
}

/// Whether it compares an axis with the length of one array, and another makes up the rest.
bool Edges::is_seam(const Linear& difference) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(difference.axes[axis]) != 1 || difference.terms.empty()) continue;
        const Linear& whole = sizes[axis].front();
        const Linear rest = whole.plus(difference, difference.axes[axis]);
        const auto is_left = [&](const auto& term) {
            return rest.terms.contains(term.first) && rest.terms.at(term.first) > 0;
        };
        const auto is_part = [&](const auto& term) { return whole.terms.contains(term.first); };
        const auto lies_beyond = [&](const Linear& size) {
            return size != whole && !size.terms.empty() && std::ranges::all_of(size.terms, is_left);
        };
        if (std::ranges::all_of(difference.terms, is_part) &&
            std::ranges::any_of(sizes[axis], lies_beyond))
            return true;
    }
    return false;
}

/// `abs(x)` compares x with -x.
Linear Edges::halved(const Linear& form) const {
    Linear half{.constant = form.constant / 2};
    for (int axis = 0; axis < 3; ++axis) half.axes[axis] = form.axes[axis] / 2;
    for (const auto& [term, factor] : form.terms) half.terms[term] = factor / 2;
    return half.plus(half) == form && !is_position(form) && !is_position(Linear{}.plus(form, -1))
               ? half
               : form;
}

bool Edges::is_counted(Value value) const {
    return std::ranges::any_of(strides.form(value).terms,
                               [&](const auto& term) { return counters.contains(term.first); });
}

/// A window's end may be clamped, as in `max(0, $x - reach)`.
void Edges::add_radii(Value end, int depth) {
    for (const auto& [term, factor] : strides.form(end).terms) {
        const Op* op = strides.definitions.of(term);
        if (strides.dependence.of(term) == 0) radii.insert(term);
        if (op == nullptr || (op->code != Opcode::minimum && op->code != Opcode::maximum &&
                              op->code != Opcode::select))
            continue;
        for (const Value side : op->operands) {
            if (strides.form(side).has_axes() && depth < 2) add_radii(side, depth + 1);
        }
    }
}

/// A size that is the lesser of two is near both.
void Edges::add_size(int axis, Value size) {
    // One that is not an `int` is first cut off far beyond any range.
    if (const auto& terms = strides.form(size).terms; terms.size() == 1) {
        const Op* cut = strides.definitions.of(terms.begin()->first);
        const bool picks =
            cut != nullptr && (cut->code == Opcode::minimum || cut->code == Opcode::maximum);
        if (picks && (symbols.integer(cut->operands[1]) == INT_MIN ||
                      symbols.integer(cut->operands[1]) == INT64_MAX))
            return add_size(axis, cut->operands[0]);
    }
    const Linear& form = sizes[axis].emplace_back(strides.form(size));
    const Op* lesser = form.terms.size() == 1 && form.terms.begin()->second == 1
                           ? strides.definitions.of(form.terms.begin()->first, Opcode::minimum)
                           : nullptr;
    for (const Value side : lesser != nullptr ? lesser->operands : Values{})
        sizes[axis].push_back(strides.form(side));
}

/// A range is often rounded up, as in `(n + 15) / 16`, and its instances then test `n` or `n / 16`.
void Edges::add_if_rounded_size(Value limit) {
    const auto quotient_in = [&](const Linear& form) {
        const Op* op = form.terms.size() == 1
                           ? strides.definitions.of(form.terms.begin()->first, Opcode::divide)
                           : nullptr;
        return op != nullptr && strides.form(op->operands[1]).is_constant() ? op : nullptr;
    };
    const Linear& own = strides.form(limit);
    if (strides.dependence.of(limit) != 0 || own.terms.empty()) return;
    const Op* own_quotient = quotient_in(own);
    const Linear& length = own_quotient != nullptr ? strides.form(own_quotient->operands[0]) : own;
    for (int axis = 0; axis < 3; ++axis) {
        const Op* rounding = quotient_in(sizes[axis].front());
        if (rounding == nullptr || strides.form(rounding->operands[0]).terms != length.terms)
            continue;
        sizes[axis].push_back(own);
        // Where each instance takes several elements, the first of them is a position too.
        indices.emplace_back().axes[axis] = strides.form(rounding->operands[1]).constant;
    }
}

void Edges::add_indices(const Address& address) {
    if (address.indices.empty()) add_index(address.offset, 0);
    for (std::size_t i = 0; i < address.indices.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            if (strides.dependence.of(address.indices[i]) == analysis::only(axis)) {
                add_size(axis, address.extents[i]);
            }
        }
        add_index(address.indices[i], 0);
    }
}

void Edges::add_index(Value index, int depth) {
    const Linear& form = strides.form(index);
    if (form.has_axes()) indices.push_back(moving_part(form));
    for (const auto& [term, coefficient] : form.terms) {
        const Op* op = strides.definitions.of(term);
        if (op == nullptr || kind_of(op->code) != OpKind::arithmetic || depth > 3) continue;
        for (const Value operand : op->operands) add_index(operand, depth + 1);
    }
}

Linear Edges::moving_part(Linear form) const {
    std::erase_if(form.terms, [&](const auto& term) { return !counters.contains(term.first); });
    form.constant = 0;
    return form;
}

/// Whether the form moves as an axis does, or as some index does.
bool Edges::is_position(const Linear& form) const {
    const Linear moving = moving_part(form);
    return moving.follows(0) || moving.follows(1) || moving.follows(2) ||
           std::ranges::count(indices, moving) > 0 ||
           (moving.has_axes() && std::ranges::count(indices, moving.axes, &Linear::axes) > 0 &&
            std::ranges::all_of(moving.terms, [&](const auto& term) {
                return short_counters.contains(term.first);
            }));
}

bool Edges::is_near_start(const Linear& position) const {
    return std::abs(position.constant) <= widest_border &&
           std::ranges::all_of(position.terms, [&](const auto& term) {
               return counters.contains(term.first) ||
                      (radii.contains(term.first) && !is_size(position, term.first)) ||
                      ((term.second > 0 || is_half_of_radius(term.first)) &&
                       !is_size(position, term.first));
           });
}

bool Edges::is_half_of_radius(Value value) const {
    const Op* op = strides.definitions.of(value, Opcode::divide);
    return op != nullptr &&
           std::ranges::any_of(strides.form(op->operands[0]).terms,
                               [&](const auto& term) { return radii.contains(term.first); });
}

bool Edges::is_near_end(const Linear& position) const {
    return any_size(position, [&](const Linear& size) {
        return !is_near_start(position) && is_near_start(position.plus(size));
    });
}

bool Edges::is_size(const Linear& position, Value value) const {
    return any_size(position, [&](const Linear& size) {
        return size.terms.contains(value) && size.terms.at(value) > 0;
    });
}

bool Edges::any_size(const Linear& position, const std::function<bool(const Linear&)>& test) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (position.axes[axis] > 0 && std::ranges::any_of(sizes[axis], test)) return true;
    }
    return false;
}

} // namespace bacon::passes
