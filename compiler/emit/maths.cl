// Functions of whole vectors of lanes, where a CPU driver's or a library's are slow or flawed. Each
// keeps to OpenCL's bound on its error, and leaves rare arguments to the built-in function.
#if BACON_LANES > 1 && !defined(BACON_WITHOUT_MATHS)
typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
#define ANY(mask) (WIDE(sign_bits)(CONVERT(Ints, mask)) != 0)
#define AS_INTS WIDE(as_int)
#define AS_FLOATS WIDE(as_float)
#define MAD(a, b, c) multiply_add((Floats)(a), (Floats)(b), (Floats)(c))

#ifdef BACON_MACHINE_CODE
#define far_sin_float sin
#define far_cos_float cos
#define far_tan_float tan
#define far_sin_double sin
#define far_cos_double cos
#define tan_double tan
#else
// In PoCL, one lane of 2^23 or more spoils the others.
#define SHIELDED(name, function, T)                                                                \
    HELPER WIDE(T) name(WIDE(T) x) {                                                               \
        const WIDE(T) small = fabs(x) < (T)0x1p23f ? x : (T)0;                                     \
        const WIDE(T) y = function(small);                                                         \
        return ANY(small != x) ? (small != x ? function(x) : y) : y;                               \
    }
SHIELDED(far_sin_float, sin, float)
SHIELDED(far_cos_float, cos, float)
SHIELDED(far_tan_float, tan, float)
IF_DOUBLE(SHIELDED(far_sin_double, sin, double))
IF_DOUBLE(SHIELDED(far_cos_double, cos, double))
IF_DOUBLE(SHIELDED(tan_double, tan, double))
#endif
#define exp_double exp
#define log_double log
#define pow_double pow

// The reductions below are accurate only with a fused multiply-add.
#if BACON_FAST_MATHS && defined(BACON_CPU) && defined(cl_khr_fp64) &&                              \
    (defined(__FMA__) || defined(BACON_MACHINE_CODE))
typedef WIDE(double) Doubles;
#define OR_BUILTIN(is_rare, call, usual)                                                           \
    (__builtin_expect(ANY(is_rare), 0) ? (is_rare) ? call : usual : usual)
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

// x - turns * pi, in two steps, of which the first gives enough for the square. All three parts of
// pi are positive, so that -0 keeps its sign.
#define ROUGHLY_PAST(x, turns) MAD(turns, -0x1.4442dp-23f, MAD(turns, -0x1.921fb4p1f, x))
#define PRECISELY(rough, turns) MAD(turns, -0x1.84698ap-47f, rough)

// sin(x - turns * pi), negated where `rounded` holds an odd number. The polynomial is made to reach
// 1 at its peak, and is cut off there, since cos(0) must be exact.
HELPER Floats sine_past(Floats x, Floats turns, Floats rounded) {
    const Floats rough = ROUGHLY_PAST(x, turns), z = rough * rough;
    const Floats p = MAD(MAD(z, 2.6050709e-6f, -0.000198087815f), z * z,
                         MAD(z, 0.0083330553f, -0.166666597f));
    const Floats r = AS_FLOATS(AS_INTS(PRECISELY(rough, turns)) ^ (AS_INTS(rounded) << 31));
    const Floats sine = r * MAD(p, z, 1.0f), capped = sine < 1.0f ? sine : 1.0f;
    return capped > -1.0f ? capped : -1.0f;
}

HELPER Floats sin_float(Floats x) {
    const Floats rounded = MAD(x, M_1_PI_F, ROUNDER);
    const Floats y = sine_past(x, rounded - ROUNDER, rounded);
    return OR_BUILTIN(~(fabs(x) < 1e4f), far_sin_float(x), y);
}

HELPER Floats cos_float(Floats x) {
    const Floats below = floor(x * M_1_PI_F);
    const Floats y = sine_past(x, below + 0.5f, below + (ROUNDER + 1));
    return OR_BUILTIN(~(fabs(x) < 1e4f), far_cos_float(x), y);
}

// It reduces by halves of pi, and then takes five terms of Lambert's continued fraction.
HELPER Floats tan_float(Floats x) {
    const Floats rounded = MAD(x, M_1_PI_F, ROUNDER / 2), turns = rounded - ROUNDER / 2;
    const Floats rough = ROUGHLY_PAST(x, turns), z = rough * rough;
    const Floats above = PRECISELY(rough, turns) * MAD(MAD(z, 1.0f / 945, -1.0f / 9), z, 1.0f);
    const Floats below = MAD(MAD(z, 1.0f / 63, -4.0f / 9), z, 1.0f);
    const Ints is_odd = AS_INTS(rounded) << 31;
    const Floats y = (is_odd ? -below : above) / (is_odd ? above : below);
    return OR_BUILTIN(~(fabs(x) < 1e4f), far_tan_float(x), y);
}

// The sine and cosine of doubles, in the same way.
#define MAD64(a, b, c) multiply_add((Doubles)(a), (Doubles)(b), (Doubles)(c))
#define ROUNDER64 0x1.8p52

HELPER Doubles double_sine_past(Doubles x, Doubles turns, Doubles rounded) {
    const Doubles rough =
        MAD64(turns, -0x1.1a62633145c06p-53, MAD64(turns, -0x1.921fb54442d18p1, x));
    const Doubles precise = MAD64(turns, -0x1.c1cd129024e09p-106, rough);
    const Doubles z = rough * rough, w = z * z;
    Doubles odd = MAD64(w, 2.7314647669863994e-15, 1.6058977312464087e-10);
    odd = MAD64(MAD64(odd, w, 2.7557319219163234e-6), w, 8.333333333333316e-3);
    const Doubles even =
        MAD64(MAD64(w, -7.643970296798572e-13, -2.5052107616996182e-8), w, -1.9841269841254974e-4);
    const Doubles p = MAD64(MAD64(even, z, odd), z, -1.0 / 6);
    const Doubles r = WIDE(as_double)(WIDE(as_ulong)(precise) ^ (WIDE(as_ulong)(rounded) << 63));
    const Doubles sine = r * MAD64(p, z, 1), capped = sine < 1 ? sine : 1;
    return capped > -1 ? capped : -1;
}

HELPER Doubles sin_double(Doubles x) {
    const Doubles rounded = MAD64(x, M_1_PI, ROUNDER64);
    const Doubles y = double_sine_past(x, rounded - ROUNDER64, rounded);
    return OR_BUILTIN(~(fabs(x) < 1e7), far_sin_double(x), y);
}

HELPER Doubles cos_double(Doubles x) {
    const Doubles below = floor(x * M_1_PI);
    const Doubles y = double_sine_past(x, below + 0.5, below + (ROUNDER64 + 1));
    return OR_BUILTIN(~(fabs(x) < 1e7), far_cos_double(x), y);
}
#else
#define sin_float far_sin_float
#define cos_float far_cos_float
#define tan_float far_tan_float
#define sin_double far_sin_double
#define cos_double far_cos_double
#define exp_float exp
#define log_float log
#define pow_float pow
#endif
#endif
