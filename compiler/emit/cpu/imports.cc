#include "emit/cpu/imports.hh"

#include <fmt/format.h>

#include <map>
#include <set>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

/// Where glibc's vector function keeps to OpenCL's bound. It promises 4 ULP, and has other
/// algorithms for AVX-512, so a tighter bound that was measured on AVX2 holds only there.
enum class Glibc : std::uint8_t { nowhere, avx2, x86 };

struct LibraryFunction {
    Glibc floats;
    Glibc doubles;
    const char* sleef_accuracy; ///< SLEEF serves where glibc does not. "u35" is 3.5 ULP.
    const char* sleef_failure = "";
};

const std::map<Builtin, LibraryFunction>& library_functions() {
    using enum Builtin;
    using enum Glibc;
    constexpr const char* overflows_early = "fabs(result) == INFINITY";
    constexpr const char* or_loses_sign = "fabs(result) == INFINITY || a == -AS((U)1, T)";
    constexpr const char* quotient_overflows = "fabs(a) * 0x1p-60f > fmin(fabs(b), (T)0x1p60f)";
    static const std::map<Builtin, LibraryFunction> functions{
        {acos, {x86, x86, "u35"}},
        {acosh, {x86, x86, "u10", overflows_early}},
        {asin, {x86, x86, "u35"}},
        {asinh, {x86, x86, "u10", or_loses_sign}},
        {atan, {x86, x86, "u35"}},
        {atan2, {x86, x86, "u35"}},
        {atanh, {x86, x86, "u10"}},
        {cbrt, {nowhere, avx2, "u35"}},
        {cos, {x86, x86, "u35"}},
        {cosh, {x86, x86, "u35", overflows_early}},
        {erf, {x86, x86, "u10"}},
        {erfc, {x86, x86, "u15"}},
        {exp, {avx2, nowhere, "u10", overflows_early}},
        {exp10, {avx2, avx2, "u10"}},
        {exp2, {avx2, avx2, "u10"}},
        {expm1, {avx2, avx2, "u10"}},
        {fmod, {nowhere, nowhere, "", quotient_overflows}},
        {hypot, {x86, x86, "u35"}},
        {lgamma, {nowhere, nowhere, "u10"}},
        {log, {nowhere, avx2, "u10"}},
        {log10, {avx2, avx2, "u10"}},
        {log1p, {avx2, avx2, "u10", or_loses_sign}},
        {log2, {avx2, avx2, "u10"}},
        {pow, {x86, x86, "u10", overflows_early}},
        {remainder, {nowhere, nowhere, "", quotient_overflows}},
        {sin, {x86, x86, "u35"}},
        {sinh, {x86, x86, "u35", overflows_early}},
        {sinpi, {nowhere, nowhere, "u05"}},
        {tan, {x86, x86, "u35"}},
        {tanh, {x86, x86, "u35"}},
        {tgamma, {nowhere, nowhere, "u10", "a < (BITS == 32 ? -30 : -160)"}}};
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
    // glibc's cbrt is not accurate enough, its lgamma writes to a global, and its sinpi is recent.
    static const std::set not_from_libm{Builtin::cbrt, Builtin::lgamma, Builtin::sinpi};
    if (!type.is_vector() && !not_from_libm.contains(function)) {
        // LLVM does not know these names, and so does not rewrite some calls and not others.
        return {format("{}f{}", name, type.scalar_bits()), ""};
    }
    const bool is_single = type.scalar == Scalar::f32;
    const Glibc needed = has_avx512(processor) ? Glibc::x86 : Glibc::avx2;
    if (type.is_vector() && processor.architecture == Architecture::x86_64 &&
        (is_single ? row.floats : row.doubles) >= needed) {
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
