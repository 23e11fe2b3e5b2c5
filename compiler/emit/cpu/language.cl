// The parts of OpenCL C that a driver would supply, other than its functions of numbers. The
// `as_` conversions follow this text.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t;

#define VECTOR(T, n) typedef T T##n __attribute__((ext_vector_type(n)));
#define VECTORS(T) VECTOR(T, 2) VECTOR(T, 3) VECTOR(T, 4) VECTOR(T, 8) VECTOR(T, 16) VECTOR(T, 32) VECTOR(T, 64)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
VECTORS(long) VECTORS(ulong) VECTORS(float) VECTORS(double)

#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define FLT_MAX __FLT_MAX__
#define M_LN2 0.693147180559945309417
#define M_LOG2E 1.442695040888963407360
#define M_LN2_F ((float)M_LN2)
#define M_LOG2E_F ((float)M_LOG2E)
#define M_1_PI 0.318309886183790671538
#define M_1_PI_F ((float)M_1_PI)

#define ATOMIC(what, at, value) __atomic_##what(at, value, __ATOMIC_SEQ_CST)
#define atomic_add(at, value) ATOMIC(fetch_add, at, value)
#define atomic_sub(at, value) ATOMIC(fetch_sub, at, value)
#define atomic_min(at, value) ATOMIC(fetch_min, at, value)
#define atomic_max(at, value) ATOMIC(fetch_max, at, value)
#define atomic_and(at, value) ATOMIC(fetch_and, at, value)
#define atomic_or(at, value) ATOMIC(fetch_or, at, value)
#define atomic_xor(at, value) ATOMIC(fetch_xor, at, value)
#define atomic_xchg(at, value) ATOMIC(exchange_n, at, value)
#define atomic_cmpxchg __sync_val_compare_and_swap
#define atom_add atomic_add
#define atom_sub atomic_sub
#define atom_min atomic_min
#define atom_max atomic_max
#define atom_and atomic_and
#define atom_or atomic_or
#define atom_xor atomic_xor
#define atom_xchg atomic_xchg
#define atom_cmpxchg atomic_cmpxchg

// The runtime's <Bacon/detail/MachineCode.hh> describes these.
typedef struct {
    ulong word, bytes;
} Argument;

typedef struct {
    global void* fault;
    const Argument* arguments;
    const long* constants;
    uchar* scratch;
    ulong id[3], size[3];
} WorkItem;

// So that a loop need not spill its values around a call that it hardly ever makes.
#define KEEPS_REGISTERS __attribute__((preserve_most))
#define kernel static __attribute__((noinline))
#define get_global_id(dimension) work_item->id[dimension]
#define get_global_size(dimension) work_item->size[dimension]

// Each array in scratch memory starts a cache line, and has room after it for the widest load.
#define SCRATCH_FOR(bytes) (((bytes) + 63) / 64 * 64 + sizeof(double16))
#define ARGUMENT(T, number) ((union { ulong word; T as; }){work_item->arguments[number].word}).as
#define BUFFER(number) (global void*)work_item->arguments[number].word
