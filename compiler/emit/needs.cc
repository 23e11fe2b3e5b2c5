#include "emit/needs.hh"

#include "emit/host.hh"
#include "emit/quote.hh"

#include <fmt/format.h>

namespace bacon::emit {

using namespace ir;
using passes::Program;

namespace {

bool has_in_body(const Program& program,
                 const std::function<bool(const Kernel&, const Op&)>& test) {
    if (!program.plan) return false;
    const Kernel& simt = *program.variants[0];
    return count_ops(simt.body, [&](const Op& op) { return test(simt, op); }) > 0;
}

bool touches(const Kernel& kernel, const Op& op, Scalar scalar) {
    const auto is_one = [&](Value value) { return kernel.type(value).scalar == scalar; };
    return std::ranges::any_of(op.operands, is_one) || std::ranges::any_of(op.results, is_one);
}

bool divides_floats(const Kernel& kernel, const Op& op) {
    return (op.code == Opcode::divide || (op.code == Opcode::builtin && op.text == "sqrt")) &&
           touches(kernel, op, Scalar::f32);
}

bool computes_with_floats(const Kernel& kernel, const Op& op) {
    return is_pure(op) && touches(kernel, op, Scalar::f32);
}

} // namespace

bool uses_double(const Program& program) {
    return has_in_body(program, [](const Kernel& kernel, const Op& op) {
        return touches(kernel, op, Scalar::f64);
    });
}

bool uses_long_atomics(const Program& program) {
    return has_in_body(program, [](const Kernel& kernel, const Op& op) {
        return op.code == Opcode::atomic && kernel.type(op.result()).scalar_bytes() == 8;
    });
}

std::string exactness_of(const Program& program, const Options& options) {
    if (options.exact && has_in_body(program, divides_floats)) return "Exactness::division";
    if (options.exact && has_in_body(program, computes_with_floats)) return "Exactness::arithmetic";
    return "Exactness::none";
}

std::string tables_of(const Program& program, const std::vector<std::string>& files) {
    if (!program.plan) return "{}";
    const Kernel& simt = *program.variants[0];
    const auto bytes_of = [&](const Op& use) { return simt.memory(use.memory).contents.size(); };
    std::set<MemoryId> seen;
    std::size_t bytes = 0;
    const Op* largest = nullptr;
    walk(simt.body, [&](const Op& op) {
        if (!op.memory || simt.memory(op.memory).space != Space::table) return;
        if (seen.insert(op.memory).second) bytes += bytes_of(op);
        if (!largest || bytes_of(op) > bytes_of(*largest)) largest = &op;
    });
    if (!largest) return "{}";
    return fmt::format("{{{}, {}, {}}}", bytes, emit::quoted(simt.memory(largest->memory).name),
                       site_of(largest->where, files));
}

} // namespace bacon::emit
