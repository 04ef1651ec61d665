/* Single passes over a channel's ring. Those that need the order of the samples start at `x`, and wrap around. */

#define SPINNEY_NEXT_(x, ring, end) (++x == end ? x = ring : x)

/* Writes the sum, and the deviation times the length with four fraction bits. */
SPINNEY_APART_ void spinney_sum_up_(const spinney_model_ *m, const int16_t *x, spinney_work_ *moments) {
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

SPINNEY_APART_ uint32_t spinney_above_(const int16_t *x, const int16_t *end, int32_t level) {
    uint32_t count = 0;
    do count += (uint32_t)(level - *x) >> 31;
    while (++x != end);
    return count;
}

SPINNEY_APART_ int32_t spinney_crossings_(const int16_t *x, const int16_t *ring, const int16_t *end, int32_t level) {
    const int16_t *first = x;
    uint32_t previous = (uint32_t)(level - *x), count = 0;
    while (SPINNEY_NEXT_(x, ring, end) != first) {
        uint32_t below = (uint32_t)(level - *x);
        count += (below ^ previous) >> 31;
        previous = below;
    }
    return (int32_t)count;
}

SPINNEY_INLINE_ int32_t spinney_block_(const int16_t **x, const int16_t *ring, const int16_t *end, unsigned size) {
    int32_t sum = 0;
    do sum += **x, SPINNEY_NEXT_(*x, ring, end);
    while (--size);
    return sum;
}

SPINNEY_APART_ int32_t spinney_slice_(const int16_t *x, const int16_t *ring, const int16_t *end, unsigned size) {
    return spinney_block_(&x, ring, end, size);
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

SPINNEY_APART_ int32_t spinney_correlation_(const spinney_model_ *m, const int16_t *x, const int16_t *y, const spinney_work_ *own, const spinney_work_ *other) {
    const int16_t *end = x + SPINNEY_OF_(m, length);
    int64_t covariance = 0;
    uint64_t above, below;
    int32_t size;
    do covariance += (int32_t)*x * *y++;
    while (++x != end);
    covariance = covariance * (int32_t)SPINNEY_OF_(m, length) - (int64_t)own[0] * other[0];
    above = (uint64_t)(covariance < 0 ? -covariance : covariance) << 8;
    for (below = (uint64_t)((int64_t)own[1] * other[1]); below >> 21; below >>= 4) above >>= 4;
    size = below ? (int32_t)((uint32_t)(above < below ? above : below) * 1000 / (uint32_t)below) : 0;
    return covariance < 0 ? -size : size;
}
