// Functions of whole vectors of lanes, where a CPU driver's or a library's are slow or flawed. Each
// keeps to OpenCL's bound on its error, and leaves rare arguments to the built-in function.
#if BACON_LANES > 1 && !defined(BACON_WITHOUT_MATHS)
typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
#define ANY(mask) (WIDE(sign_bits)(mask) != 0)
#define AS_INTS WIDE(as_int)
#define AS_FLOATS WIDE(as_float)
#define MAD(a, b, c) multiply_add((Floats)(a), (Floats)(b), (Floats)(c))

#ifdef BACON_MACHINE_CODE
#define far_sin sin
#define far_cos cos
#define tan_float tan
#define sin_double sin
#define cos_double cos
#define tan_double tan
#else
// In PoCL, one lane of 2^23 or more spoils the others.
#define SHIELDED(name, function, T)                                                                \
    HELPER WIDE(T) name(WIDE(T) x) {                                                               \
        const WIDE(T) small = fabs(x) < (T)0x1p23f ? x : (T)0;                                     \
        const WIDE(T) y = function(small);                                                         \
        return ANY(CONVERT(WIDE(int), small != x)) ? (small != x ? function(x) : y) : y;           \
    }
SHIELDED(far_sin, sin, float)
SHIELDED(far_cos, cos, float)
SHIELDED(tan_float, tan, float)
IF_DOUBLE(SHIELDED(sin_double, sin, double))
IF_DOUBLE(SHIELDED(cos_double, cos, double))
IF_DOUBLE(SHIELDED(tan_double, tan, double))
#endif
#define exp_double exp
#define log_double log
#define pow_double pow

// The reductions below are accurate only with a fused multiply-add.
#if BACON_FAST_MATHS && defined(BACON_CPU) && defined(cl_khr_fp64) &&                              \
    (defined(__FMA__) || defined(BACON_MACHINE_CODE))
#define OR_BUILTIN(is_rare, call, usual) (ANY(is_rare) ? (is_rare) ? call : usual : usual)
// Adding this rounds to a whole number, and leaves that in the low bits.
#define ROUNDER 0x1.8p23f

// 2^n * e^r, for |r| <= ln 2 / 2. It scales in two steps, so as to overflow and underflow rightly.
HELPER Floats scaled_exp(Floats r, Ints n) {
    Floats p = MAD(r, 0.00138145155f, 0.00836875614f);
    p = MAD(MAD(MAD(p, r, 0.0416683919f), r, 0.166665203f), r, 0.499999934f);
    const Ints half_n = n >> 1;
    return MAD(MAD(p, r, 1.0f), r, 1.0f) * AS_FLOATS((half_n + 127) << 23) *
           AS_FLOATS((n - half_n + 127) << 23);
}

HELPER Floats exp_float(Floats x) {
    x = x < -105.0f ? -105.0f : x;
    x = 89.0f < x ? 89.0f : x;
    const Floats rounded = MAD(x, M_LOG2E_F, ROUNDER);
    const Floats n = rounded - ROUNDER;
    const Floats r = MAD(n, 0x1.05c61p-29f, MAD(n, -0x1.62e43p-1f, x));
    return scaled_exp(r, AS_INTS(rounded) - as_int(ROUNDER));
}

// A positive, normal x is 2^EXPONENT * FRACTION, with the fraction between 0.71 and 1.41.
#define IS_NOT_NORMAL(x) (WIDE(as_uint)(x) - 0x00800000U >= 0x7f000000U)
#define EXPONENT(x) (AS_INTS(WIDE(as_uint)(x) - 0x3f3504f3U) >> 23)
#define FRACTION(x) AS_FLOATS(WIDE(as_uint)(x) - (WIDE(as_uint)(EXPONENT(x)) << 23))

HELPER Floats log_float(Floats x) {
    const Floats f = FRACTION(x) - 1.0f;
    Floats p = MAD(MAD(MAD(f, 0.0873663116f, -0.143095837f), f, 0.14918278f), f, -0.165702692f);
    p = MAD(MAD(MAD(MAD(p, f, 0.199620237f), f, -0.250017628f), f, 0.333339514f), f, -0.499999916f);
    const Floats y = MAD(CONVERT(WIDE(float), EXPONENT(x)), M_LN2_F, MAD(p, f * f, f));
    return OR_BUILTIN(IS_NOT_NORMAL(x), log(x), y);
}

// The logarithm is taken in doubles, since y magnifies its error.
HELPER Floats pow_float(Floats x, Floats y) {
    typedef WIDE(double) Doubles;
    const Doubles m = CONVERT(Doubles, FRACTION(x));
    const Doubles s = (m - 1) / (m + 1), z = s * s;
    Doubles series = 1.0 / 11;
    _Pragma("unroll") for (int k = 9; k > 0; k -= 2)
        series = multiply_add(series, z, (Doubles)(1.0 / k));
    Doubles t = (CONVERT(Doubles, EXPONENT(x)) + 2 * M_LOG2E * s * series) * CONVERT(Doubles, y);
    t = -152 < t ? t : -152;
    t = t < 129 ? t : 129;
    const Doubles n = rint(t);
    Floats power = scaled_exp(CONVERT(Floats, (t - n) * M_LN2), CONVERT(Ints, n));
    const Ints is_zero = (AS_INTS(x) == 0) & (y > 0.0f);
    power = is_zero ? 0.0f : power;
    return OR_BUILTIN((IS_NOT_NORMAL(x) & ~is_zero) | ~(fabs(y) < FLT_MAX), pow(x, y), power);
}

// sin(x - turns * pi), negated where `rounded` holds an odd number.
HELPER Floats sine_past(Floats x, Floats turns, Floats rounded) {
    const Floats r =
        MAD(turns, 0x1.ee59dap-49f, MAD(turns, 0x1.777a5cp-24f, MAD(turns, -0x1.921fb6p1f, x)));
    const Floats z = r * r;
    const Floats p =
        MAD(MAD(MAD(z, 2.60387088e-06f, -0.000198087813f), z, 0.00833305569f), z, -0.166666592f);
    // The polynomial falls just short of 1 at its peak, but cos(0) must be exact.
    const Ints one = (AS_INTS(r) & INT_MIN) | as_int(1.0f);
    const Ints sine = fabs(z - 2.4674011f) < 7e-4f ? one : AS_INTS(MAD(p * z, r, r));
    return AS_FLOATS(sine ^ (AS_INTS(rounded) << 31));
}

HELPER Floats sin_float(Floats x) {
    const Floats rounded = MAD(x, M_1_PI_F, ROUNDER);
    const Floats y = x == 0.0f ? x : sine_past(x, rounded - ROUNDER, rounded);
    return OR_BUILTIN(~(fabs(x) < 1e4f), far_sin(x), y);
}

HELPER Floats cos_float(Floats x) {
    const Floats rounded = MAD(x, M_1_PI_F, 0.5f) + ROUNDER;
    const Floats y = sine_past(x, rounded - ROUNDER - 0.5f, rounded);
    return OR_BUILTIN(~(fabs(x) < 1e4f), far_cos(x), y);
}
#else
#define sin_float far_sin
#define cos_float far_cos
#define exp_float exp
#define log_float log
#define pow_float pow
#endif
#endif
