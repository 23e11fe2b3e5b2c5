#include "emit/needs.hh"

#include "emit/host.hh"
#include "emit/quote.hh"
#include "ir/walk.hh"

#include <fmt/format.h>

#include <functional>

namespace bacon::emit {

using namespace ir;

namespace {

bool has_in_body(const CompiledLaunch& launch,
                 const std::function<bool(const Symbols&, const Op&)>& test) {
    if (launch.variants.empty()) return false;
    const Variant& variant = launch.variants[simt];
    return count_ops(variant.work_item.body,
                     [&](const Op& op) { return test(variant.symbols, op); }) > 0;
}

bool touches(const Symbols& symbols, const Op& op, Scalar scalar) {
    const auto is_one = [&](Value value) { return symbols.type(value).scalar == scalar; };
    return std::ranges::any_of(op.operands, is_one) || std::ranges::any_of(op.results, is_one);
}

bool divides_floats(const Symbols& symbols, const Op& op) {
    return (op.code == Opcode::divide || op.has(Builtin::sqrt)) &&
           touches(symbols, op, Scalar::f32);
}

bool computes_with_floats(const Symbols& symbols, const Op& op) {
    return is_pure(op) && touches(symbols, op, Scalar::f32);
}

} // namespace

bool uses_double(const CompiledLaunch& launch) {
    return has_in_body(launch, [](const Symbols& symbols, const Op& op) {
        return touches(symbols, op, Scalar::f64);
    });
}

bool uses_long_atomics(const CompiledLaunch& launch) {
    return has_in_body(launch, [](const Symbols& symbols, const Op& op) {
        return op.code == Opcode::atomic && symbols.type(op.result()).scalar_bytes() == 8;
    });
}

std::string exactness_of(const CompiledLaunch& launch, const Options& options) {
    if (options.exact && has_in_body(launch, divides_floats)) return "Exactness::division";
    if (options.exact && has_in_body(launch, computes_with_floats)) return "Exactness::arithmetic";
    return "Exactness::none";
}

std::string tables_of(const CompiledLaunch& launch, const std::vector<std::string>& files) {
    if (launch.variants.empty()) return "{}";
    const Symbols& symbols = launch.variants[simt].symbols;
    const auto bytes_of = [&](const Op& use) { return symbols.memory(use.memory).contents.size(); };
    std::set<MemoryId> seen;
    std::size_t bytes = 0;
    const Op* largest = nullptr;
    walk(launch.variants[simt].work_item.body, [&](const Op& op) {
        if (!op.memory || symbols.memory(op.memory).space != Space::table) return;
        if (seen.insert(op.memory).second) bytes += bytes_of(op);
        if (!largest || bytes_of(op) > bytes_of(*largest)) largest = &op;
    });
    if (!largest) return "{}";
    return fmt::format("{{{}, {}, {}}}", bytes, emit::quoted(symbols.memory(largest->memory).name),
                       site_of(largest->where, files));
}

} // namespace bacon::emit
