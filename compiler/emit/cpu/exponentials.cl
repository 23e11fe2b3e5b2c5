// The exponentials and logarithms, in paragraphs like those of builtins.cl. OpenCL allows them 2 or
// 3 ULP, where glibc promises only 4, and SLEEF's versions that keep to 1 are slow.
// Each polynomial interpolates its function at Chebyshev's nodes.
#define M_LN10 2.302585092994045684018
#define M_LOG10E 0.434294481903251827651
#define M_SQRT1_2 0.707106781186547524401
#define LOG10_2 0.301029995663981195214
// What rounding to T takes from two of the constants.
#define REST_OF_LN2 (T)(BITS == 32 ? -1.9046543e-9 : 2.3190468138462996e-17)
#define REST_OF_LOG10_2 (T)(BITS == 32 ? -1.43209889e-8 : -2.8037281277851704e-18)
#define UNDERFLOW (-BIAS - FRACTION_BITS - 2)
// Adding this rounds to a whole number, and leaves that in the low bits with two biases added.
#define ROUNDING (T)((3L << (FRACTION_BITS - 1)) + 2 * BIAS)

// e^a - 1, for |a| <= ln 2 / 2.
DEFINE T small_expm1(T a) {
#if BITS == 32
    const T rest = POLYNOMIAL(a, 0.5f, 0.166665778f, 0.0416665561f, 0.00836317334f, 0.00139261759f);
#else
    const T rest = POLYNOMIAL(a, 0.5000000000000001, 0.16666666666666669, 0.041666666666624164,
                              0.008333333333330065, 1.3888888917196719e-3, 1.9841269863040545e-4,
                              2.4801521322368692e-5, 2.7557268480310024e-6, 2.7620075879983367e-7,
                              2.5100375832561234e-8);
#endif
    return a * a * rest + a;
}

// a, but no further out than where the power has underflowed or overflowed. NaN stays NaN.
DEFINE T within_octaves(T a, T least, T octave) {
    least *= octave;
    const T most = (T)(BIAS + 1.25f) * octave, raised = a < least ? least : a;
    return most < raised ? most : raised;
}

// 2^n * e^a, where `rounded` is n + ROUNDING. It scales in two steps, so as to reach the subnormal
// numbers and the largest.
DEFINE T scaled_exponential(T a, T rounded) {
    const U first = AS(rounded, U) >> 1, second = AS(rounded, U) - first;
    const T scale = AS(first << FRACTION_BITS, T);
    return (small_expm1(a) * scale + scale) * AS(second << FRACTION_BITS, T);
}

DEFINE T exp(T a) {
    a = within_octaves(a, (T)UNDERFLOW, (T)M_LN2);
    const T rounded = a * (T)M_LOG2E + ROUNDING, n = rounded - ROUNDING;
    return scaled_exponential(a - n * (T)M_LN2 - n * REST_OF_LN2, rounded);
}

DEFINE T exp2(T a) {
    a = within_octaves(a, (T)UNDERFLOW, (T)1);
    const T rounded = a + ROUNDING, n = rounded - ROUNDING;
    return scaled_exponential((a - n) * (T)M_LN2, rounded);
}

DEFINE T exp10(T a) {
    a = within_octaves(a, (T)UNDERFLOW, (T)LOG10_2);
    const T rounded = a * (T)(1 / LOG10_2) + ROUNDING, n = rounded - ROUNDING;
    return scaled_exponential((a - n * (T)LOG10_2 - n * REST_OF_LOG10_2) * (T)M_LN10, rounded);
}

// It computes half the result, since 2^n may overflow where that does not.
DEFINE T expm1(T a) {
    const T x = within_octaves(a, (T)(-BITS), (T)M_LN2);
    const T rounded = x * (T)M_LOG2E + ROUNDING, n = rounded - ROUNDING;
    const T half_scale = AS((AS(rounded, U) - BIAS - 1) << FRACTION_BITS, T);
    const T small = small_expm1(x - n * (T)M_LN2 - n * REST_OF_LN2);
    return fabs(a) < 0x1p-60f ? a : 2 * (half_scale * small + (half_scale - 0.5f));
}

// ln(1 + a) - a, for 1 + a between the roots of 1/2 and of 2.
DEFINE T logarithm_less_argument(T a) {
    const T s = a / (a + 2), z = s * s;
#if BITS == 32
    const T series = POLYNOMIAL(z, 0.666666865f, 0.3998878f, 0.295799494f);
#else
    const T series = POLYNOMIAL(z, 0.666666666666667, 0.39999999999899505, 0.28571428625975487,
                                0.2222221113479508, 0.18182889125261723, 0.15331721600556042,
                                0.14616449685043403);
#endif
    return s * (z * series - a);
}

// The logarithm of a, plus a small correction, in the base in which that of e is `of_e`, and that
// of 2 is `of_two + rest_of_two`.
DEFINE T logarithm(T a, T correction, T of_e, T of_two, T rest_of_two) {
    const T least_normal = POWER_OF_TWO((N)(1 - BIAS));
    T offset = WHOLE + BIAS;
    const I is_rare = !(a >= least_normal) | (a == INFINITY);
    if (IS_RARELY_TRUE(is_rare)) {
        correction = a == 0 ? (T)(-INFINITY) : a < 0 ? (T)NAN : a < INFINITY ? correction : a;
        offset = is_rare ? offset + 60 : offset;
        a = is_rare ? a * 0x1p60f : a;
    }
    const U root_of_half = AS((T)M_SQRT1_2, U);
    const U shifted = AS(a, U) + (AS((T)1, U) - root_of_half);
    const T n = AS(shifted >> FRACTION_BITS | AS(WHOLE, U), T) - offset;
    const T f = AS((shifted & (AS(least_normal, U) - 1)) + root_of_half, T) - 1;
    const T small_terms = logarithm_less_argument(f) * of_e + (n * rest_of_two + correction);
    return n * of_two + (f * of_e + small_terms);
}

DEFINE T log(T a) { return logarithm(a, (T)0, (T)1, (T)M_LN2, REST_OF_LN2); }

DEFINE T log2(T a) { return logarithm(a, (T)0, (T)M_LOG2E, (T)1, (T)0); }

DEFINE T log10(T a) { return logarithm(a, (T)0, (T)M_LOG10E, (T)LOG10_2, REST_OF_LOG10_2); }

DEFINE T log1p(T a) {
    const T sum = a + 1, lost = a - (sum - 1);
    return a == 0 ? a : logarithm(sum, lost / sum, (T)1, (T)M_LN2, REST_OF_LN2);
}
