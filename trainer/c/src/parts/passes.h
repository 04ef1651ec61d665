/* Single passes over a channel's ring. Those that need the order of the samples start at `x`, and wrap around. */

#define SPINNEY_NEXT_(x, ring, end) (++x == end ? x = ring : x)

/* Writes the sum, and the deviation times the length with four fraction bits. */
SPINNEY_APART_ void spinney_sum_up_(const int16_t *x, spinney_work_ *moments, const spinney_model_ *m) {
    const int16_t *end = x + SPINNEY_OF_(m, length);
    int32_t sum = 0;
    uint64_t squares = 0;
    if (SPINNEY_OF_(m, length) % 2) sum = *x++, squares = (uint32_t)(sum * sum);
    do {
        int32_t a = x[0], b = x[1];
        sum += a + b;
        squares += (uint32_t)(a * a) + (uint32_t)(b * b);
    } while ((x += 2) != end);
    moments[0] = sum;
    moments[1] = (int32_t)spinney_root_((squares * SPINNEY_OF_(m, length) - spinney_square_(sum)) << 8);
}

SPINNEY_APART_ void spinney_extremes_(const int16_t *x, const int16_t *end, spinney_work_ *extremes) {
    int32_t least = *x, greatest = *x;
    do {
        if (*x < least) least = *x;
        if (*x > greatest) greatest = *x;
    } while (++x != end);
    extremes[0] = least;
    extremes[1] = greatest;
}

SPINNEY_INLINE_ int32_t spinney_block_(const int16_t **x, const int16_t *ring, const int16_t *end, unsigned size) {
    int32_t sum = 0;
    do sum += **x, SPINNEY_NEXT_(*x, ring, end);
    while (--size);
    return sum;
}

/* The sum of the distances between the sums of neighbouring blocks, up to the newest sample. */
SPINNEY_APART_ uint32_t spinney_travel_(const int16_t *x, const int16_t *ring, const int16_t *end, const int16_t *oldest, unsigned size) {
    int32_t previous = spinney_block_(&x, ring, end, size), total = 0;
    do {
        int32_t step = spinney_block_(&x, ring, end, size) - previous;
        previous += step;
        total += step < 0 ? -step : step;
    } while (x != oldest);
    return (uint32_t)total;
}
