// Gathers from tables of up to 256 entries, by shuffles. `bytes` is the size of the table, and is
// a constant. Nothing beyond it is read.
#define LOOK_UP_BYTES(n, space, T, at, indices, stride, bytes) look_up##n((const uchar*)(size_t)(at), indices, bytes)
#define LOOK_UP_WORDS(n, space, T, at, indices, stride, bytes) look_up_words((const int*)(size_t)(at), indices, (bytes) / 4)
#define WHOLLY_UNROLLED _Pragma("clang loop unroll(full)")

// Each of the `parts` has been picked from `size` entries. The upper bits of an index choose one.
#define CHOOSE_PART(parts, count, size, indices, Scalar)                                           \
    WHOLLY_UNROLLED for (int apart = 1; apart < (count); apart *= 2) {                             \
        WHOLLY_UNROLLED for (int i = 0; i + apart < (count); i += 2 * apart)                       \
            parts[i] = (indices & (Scalar)(apart * size)) != (Scalar)0 ? parts[i + apart] : parts[i];      \
    }
#define LOW_BITS(count) ((count) >= 64 ? ~0UL : (count) <= 0 ? 0 : (1UL << (count)) - 1)

#if defined(__AVX512VBMI__)
HELPER uchar64 look_up64(const uchar* table, uchar64 indices, int bytes) {
    uchar64 parts[2];
    const int count = (bytes + 127) / 128;
    WHOLLY_UNROLLED for (int i = 0; i < count; ++i) {
#define PART(first) __builtin_ia32_loaddquqi512_mask((void*)(size_t)(table + first), (char64)0, LOW_BITS(bytes - (first)))
        parts[i] = as_uchar64(__builtin_ia32_vpermi2varqi512(PART(128 * i), as_char64(indices), PART(128 * i + 64)));
#undef PART
    }
    CHOOSE_PART(parts, count, 128, indices, uchar)
    return parts[0];
}
HELPER uchar32 look_up32(const uchar* table, uchar32 indices, int bytes) {
    return look_up64(table, (uchar64)(indices, indices), bytes).lo;
}
#elif defined(__AVX2__)
HELPER uchar32 look_up32(const uchar* table, uchar32 indices, int bytes) {
    uchar32 parts[16];
    const int count = (bytes + 15) / 16;
    WHOLLY_UNROLLED for (int i = 0; i < count; ++i) {
        char16 part = 0;
        __builtin_memcpy(&part, table + 16 * i, i + 1 < count ? 16 : bytes - 16 * i);
        parts[i] = as_uchar32(__builtin_ia32_pshufb256((char32)(part, part), as_char32(indices & (uchar)15)));
    }
    CHOOSE_PART(parts, count, 16, indices, uchar)
    return parts[0];
}
HELPER uchar64 look_up64(const uchar* table, uchar64 indices, int bytes) {
    return (uchar64)(look_up32(table, indices.lo, bytes), look_up32(table, indices.hi, bytes));
}
#endif

#if defined(__AVX2__)
#define AS_TWICE(n, twice)                                                                         \
    HELPER uchar##n look_up##n(const uchar* table, uchar##n indices, int bytes) {                  \
        return look_up##twice(table, (uchar##twice)(indices, indices), bytes).lo;                  \
    }
AS_TWICE(16, 32) AS_TWICE(8, 16)
#else
#define ONE_BY_ONE(n)                                                                              \
    HELPER uchar##n look_up##n(const uchar* table, uchar##n indices, int bytes) {                  \
        WHOLLY_UNROLLED for (int i = 0; i < n; ++i) indices[i] = table[indices[i]];                \
        return indices;                                                                            \
    }
ONE_BY_ONE(4) ONE_BY_ONE(8) ONE_BY_ONE(16)
#endif

HELPER WIDE(int) look_up_words(const int* table, WIDE(int) indices, int entries) {
#if defined(__AVX512F__) && BACON_LANES == 16
    int16 parts[8];
    const int count = (entries + 31) / 32;
    WHOLLY_UNROLLED for (int i = 0; i < count; ++i) {
#define PART(first) __builtin_ia32_loaddqusi512_mask((void*)(size_t)(table + first), (int16)0, LOW_BITS(entries - (first)))
        parts[i] = __builtin_ia32_vpermi2vard512(PART(32 * i), indices, PART(32 * i + 16));
#undef PART
    }
    CHOOSE_PART(parts, count, 32, indices, int)
    return parts[0];
#elif defined(__AVX2__) && BACON_LANES == 8
    // For more entries, loading each lane's is faster.
    if (entries <= 32) {
        int8 parts[4];
        const int count = (entries + 7) / 8;
        WHOLLY_UNROLLED for (int i = 0; i < count; ++i)
            parts[i] = PERMUTE(LOAD_WORDS8(int, table + 8 * i, LANE_NUMBERS < entries - 8 * i), indices);
        CHOOSE_PART(parts, count, 8, indices, int)
        return parts[0];
    }
#endif
    return GATHER(private, int, (const uchar*)table, indices, 4);
}
