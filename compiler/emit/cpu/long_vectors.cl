// What the prelude has for up to 16 lanes, for the 32 and 64 that a register of bytes has.
#define LONG_VECTORS(T) LOOSE(T##32) LOOSE(T##64)
LONG_VECTORS(char) LONG_VECTORS(uchar) LONG_VECTORS(short) LONG_VECTORS(ushort) LONG_VECTORS(int)
LONG_VECTORS(uint) LONG_VECTORS(long) LONG_VECTORS(ulong) LONG_VECTORS(float) LONG_VECTORS(double)
#define LOAD32(space, T, at) LOAD(32, space, T, at)
#define LOAD64(space, T, at) LOAD(64, space, T, at)
#define STORE32(space, T, at, value) STORE(32, space, T, at, value)
#define STORE64(space, T, at, value) STORE(64, space, T, at, value)
HALVES(32) HALVES(64)
#define FROM_HALF32(bits) FROM_HALF(32, bits)
#define FROM_HALF64(bits) FROM_HALF(64, bits)
#define TO_HALF32(reals) TO_HALF(32, reals)
#define TO_HALF64(reals) TO_HALF(64, reals)
#define LIST32(...) __VA_ARGS__
#define LIST64(...) __VA_ARGS__
// These only tell whether any is set.
#define sign_bits32(mask) __builtin_reduce_or(mask)
#define sign_bits64(mask) __builtin_reduce_or(mask)
MULTIPLY_ADD(float32) MULTIPLY_ADD(float64) MULTIPLY_ADD(double32) MULTIPLY_ADD(double64)
