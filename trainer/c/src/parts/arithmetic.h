/* Roots and logarithms in integers, for a window's features. */

SPINNEY_INLINE_ uint64_t spinney_square_(int32_t x) {
    return (uint64_t)((int64_t)x * x);
}

/* The place of the highest bit that is set, or 0. */
SPINNEY_APART_ unsigned spinney_top_bit_(uint32_t x) {
    unsigned place = 0;
    if (x >> 16) x >>= 16, place = 16;
    if (x >> 8) x >>= 8, place += 8;
    if (x >> 4) x >>= 4, place += 4;
    if (x >> 2) x >>= 2, place += 2;
    return place + (unsigned)(x >> 1);
}

/* The square root, rounded down to 16 significant bits. It is found bit by bit, with no division. */
SPINNEY_APART_ uint32_t spinney_root_(uint64_t square) {
    uint32_t high = (uint32_t)(square >> 32), low = (uint32_t)square, root = 0, bit;
    unsigned shift = high ? spinney_top_bit_(high) / 2 + 1 : 0;
    if (shift) low = high << (32 - 2 * shift) | low >> shift >> shift;
    for (bit = 0x8000; bit; bit >>= 1) {
        if ((root + bit) * (root + bit) <= low) root += bit;
    }
    return root << shift;
}

/* 256 times the binary logarithm, which bows above the straight line between two powers of two. */
SPINNEY_APART_ int32_t spinney_log_(uint32_t x) {
    uint32_t whole = spinney_top_bit_(x), fraction = x << (31 - whole) << 1 >> 20;
    return (int32_t)(whole * 256 + ((fraction + (fraction * (4096 - fraction) * 89 >> 20)) >> 4));
}

/* A distance times the length, in 256ths of the deviation. */
SPINNEY_APART_ int32_t spinney_in_deviations_(int32_t distance, uint32_t spread) {
    unsigned top = spinney_top_bit_(spread), shift = top > 14 ? top - 14 : 0;
    int32_t size = (int32_t)(((uint32_t)(distance < 0 ? -distance : distance) >> shift << 12) / (spread >> shift));
    return distance < 0 ? -size : size;
}
