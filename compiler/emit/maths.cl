// Functions of whole vectors of lanes, where a CPU driver's own are slow or flawed. Each keeps to
// OpenCL's bound on its error, and leaves rare arguments to the driver.
#if BACON_LANES > 1
typedef WIDE(float) Floats;
typedef WIDE(int) Ints;
#define ANY(mask) (WIDE(sign_bits)(mask) != 0)
#define AS_INTS WIDE(as_int)
#define AS_FLOATS WIDE(as_float)
#define MAD(a, b, c) multiply_add((Floats)(a), (Floats)(b), (Floats)(c))

// In PoCL, one lane of 2^23 or more spoils the others.
#define SHIELDED(name, function, T)                                                                \
    HELPER WIDE(T) name(WIDE(T) x) {                                                               \
        const WIDE(T) small = fabs(x) < (T)0x1p23f ? x : (T)0;                                     \
        const WIDE(T) y = function(small);                                                         \
        return ANY(CONVERT(WIDE(int), small != x)) ? (small != x ? function(x) : y) : y;           \
    }
SHIELDED(tan_float, tan, float)
IF_DOUBLE(SHIELDED(sin_double, sin, double))
IF_DOUBLE(SHIELDED(cos_double, cos, double))
IF_DOUBLE(SHIELDED(tan_double, tan, double))
#define exp_double exp
#define log_double log
#define pow_double pow

SHIELDED(sin_float, sin, float)
SHIELDED(cos_float, cos, float)
#define exp_float exp
#define log_float log
#define pow_float pow
#endif
