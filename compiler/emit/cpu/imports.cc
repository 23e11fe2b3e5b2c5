#include "emit/cpu/imports.hh"

#include <fmt/format.h>

#include <map>
#include <set>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

/// glibc has vector functions only for x86-64, and promises 4 ULP.
enum class OnX86 : std::uint8_t { glibc, sleef };

struct LibraryFunction {
    OnX86 supplier;
    const char* sleef_accuracy; ///< SLEEF serves where glibc does not. "u35" is 3.5 ULP.
    const char* sleef_failure = "";
};

const std::map<Builtin, LibraryFunction>& library_functions() {
    using enum Builtin;
    using enum OnX86;
    constexpr const char* overflows_early = "fabs(result) == INFINITY";
    constexpr const char* or_loses_sign = "fabs(result) == INFINITY || a == -AS((U)1, T)";
    constexpr const char* quotient_overflows = "fabs(a) * 0x1p-60f > fmin(fabs(b), (T)0x1p60f)";
    static const std::map<Builtin, LibraryFunction> functions{
        {acos, {glibc, "u35"}},
        {acosh, {glibc, "u10", overflows_early}},
        {asin, {glibc, "u35"}},
        {asinh, {glibc, "u10", or_loses_sign}},
        {atan, {glibc, "u35"}},
        {atan2, {glibc, "u35"}},
        {atanh, {glibc, "u10"}},
        {cos, {glibc, "u35"}},
        {cosh, {glibc, "u35", overflows_early}},
        {erf, {glibc, "u10"}},
        {erfc, {glibc, "u15"}},
        {fmod, {sleef, "", quotient_overflows}},
        {lgamma, {sleef, "u10"}},
        {pow, {glibc, "u10", overflows_early}},
        {remainder, {sleef, "", quotient_overflows}},
        {sin, {glibc, "u35"}},
        {sinh, {glibc, "u35", overflows_early}},
        {sinpi, {sleef, "u05"}},
        {tan, {glibc, "u35"}},
        {tanh, {glibc, "u35"}},
        {tgamma, {sleef, "u10", "a < (BITS == 32 ? -30 : -160)"}}};
    return functions;
}

bool has_avx512(const Processor& processor) { return processor.lanes == 16; }

/// The `finz` forms fuse multiply-adds, and do not choose their method by the other lanes.
std::string sleef_symbol(std::string_view name, std::string_view accuracy, Type type,
                         const Processor& processor) {
    const char* instructions = !type.is_vector()                                 ? "purecfma"
                               : processor.architecture == Architecture::aarch64 ? "advsimd"
                               : has_avx512(processor)                           ? "avx512f"
                                                                                 : "avx2";
    return format("Sleef_finz_{}{}{}_{}{}", name, type.scalar == Scalar::f32 ? 'f' : 'd',
                  type.width, accuracy, instructions);
}

Import library_import(Builtin function, Type type, const Processor& processor) {
    const LibraryFunction& row = library_functions().at(function);
    const char* name = name_of(function);
    // glibc's lgamma writes to a global, and its sinpi is recent.
    static const std::set not_from_libm{Builtin::lgamma, Builtin::sinpi};
    if (!type.is_vector() && !not_from_libm.contains(function)) {
        // LLVM does not know these names, and so does not rewrite some calls and not others.
        return {format("{}f{}", name, type.scalar_bits()), ""};
    }
    const bool is_single = type.scalar == Scalar::f32;
    if (type.is_vector() && processor.architecture == Architecture::x86_64 &&
        row.supplier == OnX86::glibc) {
        return {format("_ZGV{}N{}{}_{}{}", has_avx512(processor) ? 'e' : 'd', type.width,
                       std::string(arity_of(function), 'v'), name, is_single ? "f" : ""),
                ""};
    }
    return {sleef_symbol(name, row.sleef_accuracy, type, processor), row.sleef_failure};
}

std::string intrinsic_for(Builtin function, Type type) {
    using enum Builtin;
    switch (function) {
    case ceil:
    case copysign:
    case fabs:
    case floor:
    case fma:
    case rint:
    case round:
    case sqrt:
    case trunc: return name_of(function);
    case fmax: return "maxnum";
    case fmin: return "minnum";
    case clz: return "ctlz";
    case popcount: return "ctpop";
    case add_sat: return type.is_signed() ? "sadd.sat" : "uadd.sat";
    case sub_sat: return type.is_signed() ? "ssub.sat" : "usub.sat";
    default: return "";
    }
}

} // namespace

int arity_of(Builtin function) {
    static const std::map<std::string_view, int> arities{
#define BUILTIN(name, arity, domain, source) {#name, arity},
#include "grammar/builtins.def"
        {"ilogb", 1}, {"ldexp", 2}, {"pown", 2}, {"rootn", 2}};
    return arities.at(name_of(function));
}

bool is_from_library(Builtin function) { return library_functions().contains(function); }

Import import_of(Builtin function, Type type, const Processor& processor) {
    if (is_from_library(function)) return library_import(function, type, processor);
    const std::string intrinsic = intrinsic_for(function, type);
    if (intrinsic.empty()) return {};
    return {format("llvm.{}.{}{}{}", intrinsic, type.is_vector() ? format("v{}", type.width) : "",
                   type.is_float() ? 'f' : 'i', type.scalar_bits()),
            ""};
}

} // namespace bacon::emit
