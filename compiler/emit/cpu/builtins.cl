// The built-in functions that are more than an import. builtins.cc repeats a paragraph for each
// type that needs it, with the functions that it calls, and with these names defined:
//
//   T        the type, a scalar or a vector of at most one register
//   BITS     the size of one of its components, and WIDTH their number
//   I, U     signed and unsigned integers of the same size
//   N, D     as many ints, and as many doubles; a paragraph that names D calls functions of D
//   TO       converts a value to a type of the same width
//   EITHER   is not zero if some component of its argument is not
//   SYMBOL   what imports.cc gives for the function
//
// Each product is fused with the sum that holds it, on every processor, and accuracy depends on it.
#define DEFINE static inline __attribute__((always_inline, overloadable))
#define IMPORT(symbol) __asm(symbol) __attribute__((const, overloadable))
#define AS __builtin_astype
#define CAST(value, Type) ((Type)(value))
#define CLAMP(x, low, high) __builtin_elementwise_min(__builtin_elementwise_max(x, low), high)
#define FRACTION_BITS (BITS == 32 ? 23 : 52)
#define BIAS (BITS == 32 ? 127 : 1023)
#define POWER_OF_TWO(n) AS((TO(n, I) + BIAS) << FRACTION_BITS, T)
#define IS_RARELY_TRUE(test) __builtin_expect(EITHER(test) != 0, 0)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
// From here up, the last bit is worth 1.
#define WHOLE (T)(1L << FRACTION_BITS)
// The constant term comes first. Even and odd terms are summed apart, which halves the latency.
#define POLYNOMIAL(x, ...)                                                                         \
    ({                                                                                             \
        const T terms[] = {__VA_ARGS__}, square = (x) * (x);                                       \
        const int count = sizeof terms / sizeof(T);                                                \
        T sums[2];                                                                                 \
        _Pragma("unroll") for (int i = count - 1; i >= 0; --i)                                     \
            sums[i % 2] = i + 2 < count ? sums[i % 2] * square + terms[i] : terms[i];              \
        sums[1] * (x) + sums[0];                                                                   \
    })

T count_leading_zeros(T, bool is_zero_undefined) IMPORT(SYMBOL);
DEFINE T clz(T a) { return count_leading_zeros(a, false); }

DEFINE T mul_hi(T a, T b) {
    typedef DOUBLE_SIZED Product;
    return TO(TO(a, Product) * TO(b, Product) >> BITS, T);
}

DEFINE T mad_sat(T a, T b, T c) {
    typedef DOUBLE_SIZED Sum;
    const T most = TO((U)(-1) >> IS_SIGNED, T), least = ~most;
    const Sum exact = TO(a, Sum) * TO(b, Sum) + TO(c, Sum);
    return TO(CLAMP(exact, TO(least, Sum), TO(most, Sum)), T);
}

DEFINE T fdim(T a, T b) { return a <= b ? (T)0 : a - b; }

// A float's bits are nearly its logarithm, so a third of them gives the inverse root to 4%. A
// series then makes that six digits, and each of Newton's steps adds six more.
DEFINE T cbrt(T a) {
    const T size = fabs(a);
    const I is_tiny = size < POWER_OF_TWO((N)(60 - BIAS));
    const bool is_rare = IS_RARELY_TRUE(is_tiny | !(size < INFINITY));
    T x = size;
    if (is_rare) x *= is_tiny ? (T)0x1p90f : (T)1;
    const int spare_bits = BITS - FRACTION_BITS;
    const T top_bits = AS(AS(x, U) >> spare_bits | AS(WHOLE, U), T);
    const T base = (T)((BIAS * 4.0 / 3 - 0.068) * (1L << (FRACTION_BITS - spare_bits)));
    const T guess = AS(AS(top_bits * (T)(-1.0 / 3) + (WHOLE * 4 / 3 + base), U) << spare_bits, T);
    const T error = 1 - x * guess * (guess * guess);
    const T series = POLYNOMIAL(error, (T)1 / 3, (T)2 / 9, (T)14 / 81, (T)35 / 243);
    const T inverse = guess * error * series + guess, slope = inverse * inverse * (T)(1.0 / 3);
    T root = x * inverse * inverse;
    root += (x - root * root * root) * slope;
    if (BITS == 64) root += (x - root * root * root) * slope;
    if (!is_rare) return copysign(root, a);
    root *= is_tiny ? (T)0x1p-30f : (T)1;
    return size > 0 && size < INFINITY ? copysign(root, a) : a;
}

// Only where the squares leave the range of T does it scale them.
DEFINE T hypot(T a, T b) {
    const T square = a * a + b * b;
    const T tiny = BITS == 32 ? 0x1p-100 : 0x1p-900, large = BITS == 32 ? 0x1p100 : 0x1p600;
    const I is_rare = (square < tiny) | !(square < INFINITY);
    if (!IS_RARELY_TRUE(is_rare)) return sqrt(square);
    const T scale = square < tiny ? large : is_rare ? 1 / large : (T)1;
    const T x = a * scale, y = b * scale;
    return fabs(a) == INFINITY || fabs(b) == INFINITY ? (T)INFINITY : sqrt(x * x + y * y) / scale;
}

DEFINE T nextafter(T a, T b) {
    const U step = (a < b) == (a > 0) ? (U)1 : (U)(-1);
    const T next = a == 0 ? copysign(AS((U)1, T), b) : AS(AS(a, U) + step, T);
    return a == b ? b : (a != a) | (b != b) ? a + b : next;
}

DEFINE N ilogb(T a) {
    const T size = fabs(a);
    const I is_subnormal = size < POWER_OF_TWO((N)(1 - BIAS));
    const T normal = is_subnormal ? size * 0x1p60f : size;
    const I exponent = (AS(normal, I) >> FRACTION_BITS) - (is_subnormal ? (I)60 : (I)0) - BIAS;
    return TO(a == 0 ? (I)INT_MIN : size < INFINITY ? exponent : (I)INT_MAX, N);
}

DEFINE T logb(T a) {
    return a == 0 ? (T)(-INFINITY) : fabs(a) < INFINITY ? TO(ilogb(a), T) : a * a;
}

// The largest step comes last. So if an earlier one rounds, the result is zero in any case.
DEFINE T ldexp(T a, N n) {
    const N least = 1 - BIAS, most = BIAS;
    const N third = CLAMP(n, least, most), second = CLAMP(n - third, least, most);
    const N first = CLAMP(n - third - second, least, most);
    return a * POWER_OF_TWO(first) * POWER_OF_TWO(second) * POWER_OF_TWO(third);
}

// A float cannot hold every int.
DEFINE T pown(T a, N n) { return TO(pow(TO(a, D), TO(n, D)), T); }

// A large logarithm magnifies the rounding of 1 / n, so that is made up for.
DEFINE T rootn(T a, N n) {
    const D x = TO(a, D), degree = TO(n, D), inverse = 1 / degree;
    D root = pow(fabs(x), inverse);
    if (BITS == 64) {
        const D error = fma(-inverse, degree, (D)1) * inverse * logb(x) * M_LN2;
        root = fabs(error) < 1 && root < INFINITY ? fma(root, error, root) : root;
    }
    const D even = degree == 0 || x < 0 ? (D)NAN : root;
    return TO(rint(degree / 2) * 2 == degree ? even : copysign(root, x), T);
}

// SLEEF's overflows too soon. So far out, one term of Stirling's series is enough.
T moderate_lgamma(T) IMPORT(SYMBOL);
DEFINE T lgamma(T a) {
    const T usual = moderate_lgamma(a);
    const I is_huge = a > 0x1p100f;
    return !IS_RARELY_TRUE(is_huge) ? usual : is_huge ? a * (log(a) - 1) : usual;
}

// SLEEF's is right only for small arguments, and not in the signs of its zeros.
T small_sinpi(T) IMPORT(SYMBOL);
DEFINE T sinpi(T a) {
    const T turn = a - 2 * rint(a / 2), size = fabs(turn);
    const T near_zero = size > 0.5f ? 1 - size : size;
    return near_zero == 0 ? copysign((T)0, a) : copysign(small_sinpi(near_zero), turn);
}

DEFINE T cospi(T a) { return sinpi(0.5f - fabs(a - 2 * rint(a / 2))); }

DEFINE T tanpi(T a) { return sinpi(a) / cospi(a); }
