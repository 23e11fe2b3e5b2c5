// What generated kernels are written in. The runtime defines BACON_LANES, and on a CPU BACON_CPU.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define IF_DOUBLE(code) code
#else
#define IF_DOUBLE(code)
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define WIDE(scalar) JOIN(scalar, BACON_LANES)
#define ALIGNED __attribute__((aligned(16)))
#define NOT_INLINED static __attribute__((noinline))
#define AT_LEAST_ONE(n) ((n) > 0 ? (n) : 1)
// PoCL's functions turn a NaN or an infinity that its compiler can see into undefined behaviour.
#define UNSEEN_ZERO (phase >> 1)

// A pointer to one field of a struct may run on into another, of another type.
#if defined(__clang__) && BACON_LANES > 1
// Lanes also fetch neighbouring scalars as one wider integer.
#define ALIASING __attribute__((may_alias, aligned(1)))
#elif defined(__clang__)
#define ALIASING __attribute__((may_alias))
#else
#define ALIASING
#endif
#define ANY_BYTES(T) typedef T ALIASING any_##T;
ANY_BYTES(char) ANY_BYTES(uchar) ANY_BYTES(short) ANY_BYTES(ushort) ANY_BYTES(int) ANY_BYTES(uint)
ANY_BYTES(long) ANY_BYTES(ulong) ANY_BYTES(float) IF_DOUBLE(ANY_BYTES(double))
#define AT(space, T, at) (*(space any_##T*)(at))

#if defined(BACON_CPU) && defined(__clang__)
// A CPU driver's library builds these from scalars, and its compiler does not always recover.
#define HELPER static inline __attribute__((always_inline))
#define CONVERT(T, vector) __builtin_convertvector(vector, T)
#define LOOSE(V) typedef V loose_##V __attribute__((aligned(1), may_alias));
#define LOOSE_VECTORS(T) LOOSE(T##2) LOOSE(T##4) LOOSE(T##8) LOOSE(T##16)
LOOSE_VECTORS(char) LOOSE_VECTORS(uchar) LOOSE_VECTORS(short) LOOSE_VECTORS(ushort)
LOOSE_VECTORS(int) LOOSE_VECTORS(uint) LOOSE_VECTORS(long) LOOSE_VECTORS(ulong)
LOOSE_VECTORS(float) IF_DOUBLE(LOOSE_VECTORS(double))
#define LOAD(n, space, T, at) (*(space loose_##T##n*)(at))
#define STORE(n, space, T, at, value) LOAD(n, space, T, at) = (value)
#define LOAD3(space, T, at)                                                                        \
    ({ space any_##T* from = (space any_##T*)(at); (T##3)(LOAD2(space, T, from), from[2]); })
#define STORE3(space, T, at, value)                                                                \
    ({                                                                                             \
        space any_##T* to = (space any_##T*)(at);                                                  \
        const T##3 three = (value);                                                                \
        STORE2(space, T, to, three.xy), to[2] = three.z;                                           \
    })
// Fused where the processor can, and never emulated where it cannot.
#define MULTIPLY_ADD(T)                                                                            \
    HELPER __attribute__((overloadable)) T multiply_add(T a, T b, T c) {                           \
        _Pragma("OPENCL FP_CONTRACT ON") return a * b + c;                                         \
    }
#define MULTIPLY_ADDS(T) MULTIPLY_ADD(T) MULTIPLY_ADD(T##4) MULTIPLY_ADD(T##8) MULTIPLY_ADD(T##16)
MULTIPLY_ADDS(float) IF_DOUBLE(MULTIPLY_ADDS(double))
#define LIST2(a, b) a, b
#define LIST4(a, b, c, d) a, b, c, d
#define LIST8(a, b, c, d, e, f, g, h) a, b, c, d, e, f, g, h
#define LIST16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p
#define SHUFFLE(n, Index, a, b, picks) __builtin_shufflevector(a, b, LIST##n picks)
#define PREFETCH(at) __builtin_prefetch((const void*)(size_t)(at))
#define UNROLLED
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#if defined(__SSE4_1__) && __clang_major__ >= 14
// One instruction each, where PoCL's take a dozen.
#undef floor
#undef ceil
#undef trunc
#undef rint
#define floor __builtin_elementwise_floor
#define ceil __builtin_elementwise_ceil
#define trunc __builtin_elementwise_trunc
#define rint __builtin_elementwise_roundeven
#endif
#else
#define PREFETCH(at)
#define UNROLLED _Pragma("unroll")
#define ROLLED
#define SHUFFLE(n, Index, a, b, picks) shuffle2(a, b, (Index##n)picks)
#define HELPER static inline
#define CONVERT(T, vector) JOIN(convert_, T)(vector)
#define LOAD(n, space, T, at) vload##n(0, (space T*)(at))
#define STORE(n, space, T, at, value) vstore##n(value, 0, (space T*)(at))
#define LOAD3(space, T, at) LOAD(3, space, T, at)
#define STORE3(space, T, at, value) STORE(3, space, T, at, value)
#define multiply_add fma
#endif

#define LOAD2(space, T, at) LOAD(2, space, T, at)
#define LOAD4(space, T, at) LOAD(4, space, T, at)
#define LOAD8(space, T, at) LOAD(8, space, T, at)
#define LOAD16(space, T, at) LOAD(16, space, T, at)
#define STORE2(space, T, at, value) STORE(2, space, T, at, value)
#define STORE4(space, T, at, value) STORE(4, space, T, at, value)
#define STORE8(space, T, at, value) STORE(8, space, T, at, value)
#define STORE16(space, T, at, value) STORE(16, space, T, at, value)

// A `half` is held as the `ushort` of its bits.
#if defined(BACON_CPU) && defined(__clang__) && (defined(__F16C__) || defined(__aarch64__))
#define HALVES(n) typedef __fp16 halves##n __attribute__((ext_vector_type(n)));
HALVES(4) HALVES(8) HALVES(16)
#define FROM_HALF(n, bits) __builtin_convertvector(__builtin_astype(bits, halves##n), float##n)
#define TO_HALF(n, reals) __builtin_astype(__builtin_convertvector(reals, halves##n), ushort##n)
#define FROM_HALF1(bits) FROM_HALF(4, (ushort4)(bits)).x
#define TO_HALF1(real) TO_HALF(4, (float4)(real)).x
#else
#define HALVES(n)                                                                                  \
    HELPER float##n from_half##n(ushort##n bits) { return vload_half##n(0, (private half*)&bits); } \
    HELPER ushort##n to_half##n(float##n reals) {                                                  \
        ushort##n bits;                                                                            \
        vstore_half##n##_rte(reals, 0, (private half*)&bits);                                      \
        return bits;                                                                               \
    }
HALVES() HALVES(4) HALVES(8) HALVES(16)
#define FROM_HALF(n, bits) from_half##n(bits)
#define TO_HALF(n, reals) to_half##n(reals)
#define FROM_HALF1 from_half
#define TO_HALF1 to_half
#endif
#define FROM_HALF4(bits) FROM_HALF(4, bits)
#define FROM_HALF8(bits) FROM_HALF(8, bits)
#define FROM_HALF16(bits) FROM_HALF(16, bits)
#define TO_HALF4(reals) TO_HALF(4, reals)
#define TO_HALF8(reals) TO_HALF(8, reals)
#define TO_HALF16(reals) TO_HALF(16, reals)

// Bit i is the sign of component i. The built-in `any` is several times slower.
HELPER int sign_bits4(int4 mask) {
#if defined(BACON_CPU) && defined(__clang__) && defined(__SSE__)
    return __builtin_ia32_movmskps(as_float4(mask));
#else
    const int4 bits = mask & (int4)(1, 2, 4, 8);
    return bits.x | bits.y | bits.z | bits.w;
#endif
}

HELPER int sign_bits8(int8 mask) {
#if defined(BACON_CPU) && defined(__clang__) && defined(__AVX__)
    return __builtin_ia32_movmskps256(as_float8(mask));
#else
    return sign_bits4(mask.lo) | sign_bits4(mask.hi) << 4;
#endif
}

HELPER int sign_bits16(int16 mask) {
#if defined(BACON_CPU) && defined(__clang__) && defined(__AVX512DQ__)
    return __builtin_ia32_cvtd2mask512(mask);
#else
    return sign_bits8(mask.lo) | sign_bits8(mask.hi) << 8;
#endif
}

// OpenCL C has no variadic macros, so `with` is a list in brackets.
#define EACH4(what, with) what(0, with), what(1, with), what(2, with), what(3, with)
#define EACH8(what, with) EACH4(what, with), what(4, with), what(5, with), what(6, with), what(7, with)
#define EACH16(what, with)                                                                         \
    EACH8(what, with), what(8, with), what(9, with), what(a, with), what(b, with), what(c, with),  \
        what(d, with), what(e, with), what(f, with)
#define ELEMENTS(space, T, at, indices, stride, values) *(space any_##T*)(at + (long)(stride) * indices
#define VALUES(space, T, at, indices, stride, values) values
#define ELEMENT(lane, with) ELEMENTS with.s##lane)
#define PUT_ELEMENT(lane, with) ELEMENT(lane, with) = VALUES with.s##lane
#define NUMBER(lane, with) 0x##lane

#define LANE_NUMBERS (WIDE(int))(WIDE(EACH)(NUMBER, ()))
#define LANE(T, vector, lane) ((union { WIDE(T) whole; T part[BACON_LANES]; }){vector}).part[lane]
#define FOR_LANES(mask)                                                                            \
    for (int bits = WIDE(sign_bits)(mask), lane; lane = 31 - clz(bits & -bits), bits; bits &= bits - 1)
#define GATHER(space, T, at, indices, stride)                                                      \
    (WIDE(T))(WIDE(EACH)(ELEMENT, (space, T, at, indices, stride, 0)))
#define SCATTER(space, T, at, indices, stride, values)                                             \
    WIDE(EACH)(PUT_ELEMENT, (space, T, at, indices, stride, values))
#define SPILT(T, name, vector) const union { WIDE(T) whole; T part[BACON_LANES]; } name = {vector}
#define SCATTER_SOME(space, T, at, indices, stride, Index, values, mask)                           \
    {                                                                                              \
        SPILT(Index, places, indices);                                                             \
        SPILT(T, scalars, values);                                                                 \
        FOR_LANES(mask) AT(space, T, at + (long)(stride) * places.part[lane]) = scalars.part[lane]; \
    }
#define STORE_EACH(space, T, at, values, mask)                                                     \
    {                                                                                              \
        SPILT(T, scalars, values);                                                                 \
        FOR_LANES(mask) ((space any_##T*)(at))[lane] = scalars.part[lane];                         \
    }

// The address of the array with an id. Entry 0 is a place that any lane may read. START_IN_LANE
// closes the bracket that START_OF opens, as ELEMENT does for ELEMENTS.
#define START(id, count) (long)starts[(uint)(id) < count ? (id) : 0]
#define START_IN_LANE(lane, with) START_OF with.s##lane]
#define START_OF(ids, count) (long)starts[((ids) & (WIDE(as_uint)(ids) < (uint)count))
#define STARTS(ids, count) (WIDE(long))(WIDE(EACH)(START_IN_LANE, (ids, count)))

#define ELEMENT_IF(lane, with) MASK_OF with.s##lane ? FIRST_OF with[0x##lane] : 0
#define MASK_OF(space, T, at, mask) mask
#define FIRST_OF(space, T, at, mask) ((space any_##T*)(at))

// A masked access has no branch to mispredict.
#if defined(BACON_CPU) && defined(__clang__) && BACON_LANES == 16 && defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define MASKED(what, at, values, bits) __builtin_ia32_##what##_mask((void*)(size_t)(at), values, bits)
// Half of `sign_bits16` would be taken through memory.
#define BITS8 __builtin_ia32_cvtd2mask256
#define LOAD_BYTES(space, T, at, mask) as_##T##16(MASKED(loaddquqi128, at, (char16)0, sign_bits16(mask)))
#define LOAD_SHORTS(space, T, at, mask) as_##T##16(MASKED(loaddquhi256, at, (short16)0, sign_bits16(mask)))
#define LOAD_WORDS(space, T, at, mask) as_##T##16(MASKED(loaddqusi512, at, (int16)0, sign_bits16(mask)))
#define LOAD_LONGS(space, T, at, mask)                                                             \
    (T##16)(as_##T##8(MASKED(loaddqudi512, at, (long8)0, BITS8(mask.lo))),                         \
            as_##T##8(MASKED(loaddqudi512, at + 64, (long8)0, BITS8(mask.hi))))
#define STORE_BYTES(space, T, at, values, mask) MASKED(storedquqi128, at, as_char16(values), sign_bits16(mask))
#define STORE_SHORTS(space, T, at, values, mask) MASKED(storedquhi256, at, as_short16(values), sign_bits16(mask))
#define STORE_WORDS(space, T, at, values, mask) MASKED(storedqusi512, at, as_int16(values), sign_bits16(mask))
#define STORE_LONGS(space, T, at, values, mask)                                                    \
    MASKED(storedqudi512, at, as_long8(values.lo), BITS8(mask.lo)),                                \
        MASKED(storedqudi512, at + 64, as_long8(values.hi), BITS8(mask.hi))
#define SCATTER8(what, at, indices, stride, values, mask)                                          \
    __builtin_ia32_scatter##what((void*)(size_t)(at), BITS8(mask), CONVERT(long8, indices) * (stride), values, 1)
#define SCATTER_WORDS(space, T, at, indices, stride, Index, values, mask)                          \
    SCATTER8(div16si, at, indices.lo, stride, as_int8(values.lo), mask.lo),                        \
        SCATTER8(div16si, at, indices.hi, stride, as_int8(values.hi), mask.hi)
#define SCATTER_LONGS(space, T, at, indices, stride, Index, values, mask)                          \
    SCATTER8(div8di, at, indices.lo, stride, as_long8(values.lo), mask.lo),                        \
        SCATTER8(div8di, at, indices.hi, stride, as_long8(values.hi), mask.hi)
#else
// A vector that stays within the page of an active lane can be read whole.
#define LOAD_BYTES(space, T, at, mask)                                                             \
    (WIDE(sign_bits)(mask) != 0 && (size_t)(at) % 4096 <= 4096 - sizeof(WIDE(T))                   \
         ? WIDE(LOAD)(space, T, at)                                                                \
         : (WIDE(T))(WIDE(EACH)(ELEMENT_IF, (space, T, at, mask))))
#define LOAD_SHORTS LOAD_BYTES
#define SCATTER_WORDS SCATTER_SOME
#define SCATTER_LONGS SCATTER_SOME
#define STORE_BYTES STORE_EACH
#define STORE_SHORTS STORE_EACH
#if defined(BACON_CPU) && defined(__clang__) && BACON_LANES >= 8 && defined(__AVX2__)
#define LOAD_WORDS8(T, at, mask) as_##T##8(__builtin_ia32_maskloadd256((void*)(size_t)(at), mask))
#define LOAD_WORDS16(T, at, mask) (T##16)(LOAD_WORDS8(T, at, mask.lo), LOAD_WORDS8(T, at + 32, mask.hi))
#define LOAD_LONGS4(T, at, mask) as_##T##4(__builtin_ia32_maskloadq256((void*)(size_t)(at), CONVERT(long4, mask)))
#define LOAD_LONGS8(T, at, mask) (T##8)(LOAD_LONGS4(T, at, mask.lo), LOAD_LONGS4(T, at + 32, mask.hi))
#define LOAD_LONGS16(T, at, mask) (T##16)(LOAD_LONGS8(T, at, mask.lo), LOAD_LONGS8(T, at + 64, mask.hi))
#define STORE_WORDS8(at, values, mask) __builtin_ia32_maskstored256((void*)(size_t)(at), mask, as_int8(values))
#define STORE_WORDS16(at, values, mask) STORE_WORDS8(at, values.lo, mask.lo), STORE_WORDS8(at + 32, values.hi, mask.hi)
#define STORE_LONGS4(at, values, mask) __builtin_ia32_maskstoreq256((void*)(size_t)(at), CONVERT(long4, mask), as_long4(values))
#define STORE_LONGS8(at, values, mask) STORE_LONGS4(at, values.lo, mask.lo), STORE_LONGS4(at + 32, values.hi, mask.hi)
#define STORE_LONGS16(at, values, mask) STORE_LONGS8(at, values.lo, mask.lo), STORE_LONGS8(at + 64, values.hi, mask.hi)
#define LOAD_WORDS(space, T, at, mask) WIDE(LOAD_WORDS)(T, at, mask)
#define LOAD_LONGS(space, T, at, mask) WIDE(LOAD_LONGS)(T, at, mask)
#define STORE_WORDS(space, T, at, values, mask) WIDE(STORE_WORDS)(at, values, mask)
#define STORE_LONGS(space, T, at, values, mask) WIDE(STORE_LONGS)(at, values, mask)
#else
#define LOAD_WORDS(space, T, at, mask) (WIDE(T))(WIDE(EACH)(ELEMENT_IF, (space, T, at, mask)))
#define LOAD_LONGS LOAD_WORDS
#define STORE_WORDS STORE_EACH
#define STORE_LONGS STORE_EACH
#endif
#endif

#if defined(BACON_CPU) && defined(__clang__) && BACON_LANES == 8 && defined(__AVX2__)
#define PERMUTE(words, picks) __builtin_ia32_permvarsi256(words, picks)
#elif defined(BACON_CPU) && defined(__clang__) && BACON_LANES == 16 && defined(__AVX512F__)
#define PERMUTE(words, picks) __builtin_ia32_permvarsi512(words, picks)
#elif defined(BACON_CPU) && defined(__clang__)
#define PERMUTE __builtin_shufflevector
#else
#define PERMUTE(words, picks) shuffle(words, WIDE(as_uint)(picks))
#endif

#define CLEAR_LOCAL(array)                                                                         \
    for (int i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +     \
                 get_local_id(0);                                                                  \
         i < sizeof array; i += get_local_size(0) * get_local_size(1) * get_local_size(2))         \
        array[i] = 0;                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE)

// CPU drivers compile barriers wrongly. There, no two work-items combine their results.
#ifdef BACON_CPU
#define BARRIER_UNLESS_CPU
#else
#define BARRIER_UNLESS_CPU barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// The runtime's <Bacon/detail/Call.hh> describes the fault record and a list's arguments.
typedef struct {
    int site, position[3];
    long values[10];
} Fault;

// Steps are queued before any is known to have faulted, so each hands a fault on to the next.
#define SKIP_AFTER_FAULT                                                                           \
    if (earlier->site != 0) {                                                                      \
        if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) == 0) *fault = *earlier;      \
        return;                                                                                    \
    }

#define FAULT(number, x, y, z, a, b, c, d, e, f) report_fault(fault, number, x, y, z, a, b, c, d, e, f)
#ifndef KEEPS_REGISTERS
#define KEEPS_REGISTERS
#endif
// Inlined, the copies would be merged again, at a cost that grows with the square of their number.
#if defined(BACON_CPU) && defined(__clang__) && BACON_LANES > 1
#define RARE NOT_INLINED __attribute__((cold)) KEEPS_REGISTERS
#else
#define RARE HELPER
#endif
#define RECORD_FAULT                                                                               \
    if (atomic_cmpxchg(&fault->site, 0, number + 1) != 0) return;                                  \
    fault->position[0] = x, fault->position[1] = y, fault->position[2] = z;                        \
    fault->values[0] = a, fault->values[1] = b, fault->values[2] = c;                              \
    fault->values[3] = d, fault->values[4] = e, fault->values[5] = f
RARE void report_fault(global Fault* fault, int number, int x, int y, int z, long a, long b, long c,
                       long d, long e, long f) {
    RECORD_FAULT;
}
// With four dimensions, or four axes.
#define LONG_FAULT(number, x, y, z, a, b, c, d, e, f, g, h, i, j)                                  \
    report_long_fault(fault, number, x, y, z, a, b, c, d, e, f, g, h, i, j)
RARE void report_long_fault(global Fault* fault, int number, int x, int y, int z, long a, long b,
                            long c, long d, long e, long f, long g, long h, long i, long j) {
    RECORD_FAULT;
    fault->values[6] = g, fault->values[7] = h, fault->values[8] = i, fault->values[9] = j;
}

#define CLAIM_SLOTS(list, count) claim_slots(list##_capacity, list##_counters, count)

HELPER int claim_slots(int capacity, global uint* counters, uint count) {
    const uint first = atomic_add(&counters[0], count);
    if (first + count > INT_MAX) counters[1] = 1;
    return first <= (uint)capacity && count <= capacity - first ? (int)first : -1;
}

// The host formats what is printed. `PrintFormat`, in the same header, describes the records.
#define PRINT(format, words)                                                                       \
    for (uint at = claim_words(printed, 1 + words); at != 0; at = 0) printed[at] = format
#define PRINT4(value) printed[++at] = as_uint(value)
#define PRINT8(value) PRINT4((uint)as_ulong(value)), PRINT4((uint)(as_ulong(value) >> 32))

// Gives 0 if there is no room.
HELPER uint claim_words(global uint* printed, uint count) {
    const uint capacity = printed[0], first = atomic_add(&printed[1], count);
    if (first + count <= capacity) return 2 + first;
    if (first < capacity) printed[2 + first] = UINT_MAX;
    atomic_min(&printed[1], capacity + 1); // So that it never wraps round.
    return 0;
}
