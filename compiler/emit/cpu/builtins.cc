#include "emit/cpu/builtins.hh"

namespace bacon::emit {

std::string define_builtins(const ir::Variant& /*variant*/, const Processor& /*processor*/) {
    return R"(
static int clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
#define fabs __builtin_elementwise_abs
#define rint __builtin_elementwise_roundeven
#define DECLARE(T)                                                                                 \
    __attribute__((overloadable)) T sin(T), cos(T), tan(T), log(T), exp(T), pow(T, T);
DECLARE(float4) DECLARE(float8) DECLARE(float16) DECLARE(double4) DECLARE(double8) DECLARE(double16)
)";
}

} // namespace bacon::emit
