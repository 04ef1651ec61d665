/* Roots and logarithms in integers, for a window's features. */

SPINNEY_INLINE_ uint64_t spinney_square_(int32_t x) {
    return (uint64_t)((int64_t)x * x);
}

/* The place of the highest bit that is set, or 0. */
SPINNEY_INLINE_ unsigned spinney_place_of_top_(uint32_t x) {
#if defined(__GNUC__) && (defined(__thumb2__) || defined(__riscv_zbb) || defined(__XTENSA__) || defined(__x86_64__) || defined(__aarch64__))
#define SPINNEY_COUNTS_ZEROS_
    return 31 - (unsigned)__builtin_clz(x | 1);
#else
    unsigned place = 0;
    if (x >> 16) x >>= 16, place = 16;
    if (x >> 8) x >>= 8, place += 8;
    if (x >> 4) x >>= 4, place += 4;
    if (x >> 2) x >>= 2, place += 2;
    return place + (unsigned)(x >> 1);
#endif
}

/* Where that is one instruction, a call would take about as long as the work. */
#ifdef SPINNEY_COUNTS_ZEROS_
#define SPINNEY_LOG_IN_A_LOOP_ spinney_log_here_
SPINNEY_INLINE_
#else
#define SPINNEY_LOG_IN_A_LOOP_ spinney_log_
SPINNEY_APART_
#endif
unsigned spinney_top_bit_(uint32_t x) {
    return spinney_place_of_top_(x);
}

/* The square root, rounded down to 16 significant bits. It is found bit by bit, with no division. */
SPINNEY_APART_ uint32_t spinney_root_(uint64_t square) {
    uint32_t high = (uint32_t)(square >> 32), low = (uint32_t)square, root = 0, bit;
    unsigned shift = high ? spinney_top_bit_(high) / 2 + 1 : 0;
    if (shift) low = high << (32 - 2 * shift) | low >> shift >> shift;
    for (bit = 0x8000; bit; bit >>= 4) {
#define SPINNEY_TRY_(less) if ((root + (bit >> less)) * (root + (bit >> less)) <= low) root += bit >> less;
        SPINNEY_TRY_(0) SPINNEY_TRY_(1) SPINNEY_TRY_(2) SPINNEY_TRY_(3)
    }
    return root << shift;
}

/* 256 times the binary logarithm, which bows above the straight line between two powers of two. */
SPINNEY_INLINE_ int32_t spinney_log_here_(uint32_t x) {
    uint32_t whole = spinney_place_of_top_(x), fraction = x << (31 - whole) << 1 >> 20;
    return (int32_t)(whole * 256 + ((fraction + (fraction * (4096 - fraction) * 89 >> 20)) >> 4));
}

SPINNEY_APART_ int32_t spinney_log_(uint32_t x) {
    return spinney_log_here_(x);
}
