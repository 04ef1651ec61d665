/* Single passes over `count` samples of a channel, which are at least one. */

/* A header keeps only the cases that its model has. */
#define SPINNEY_HAS_CASE_(name) (SPINNEY_OF_(m, cases) & SPINNEY_##name##_)

/* A pass whose result for a stretch of samples is the sum of those for its parts. It has one setting. */
typedef uint64_t spinney_additive_(const int16_t *x, unsigned count, int setting);

SPINNEY_LOOP_ uint64_t spinney_sample_total_(SPINNEY_READ_ const int16_t *x, SPINNEY_READ_ unsigned count, SPINNEY_READ_ int setting) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_SAMPLE_TOTAL_);
#else
    const int16_t *end = x + count;
    int32_t sum = 0;
    do sum += *x;
    while (++x != end);
    return (void)setting, (uint64_t)sum;
#endif
}

/* The sum of each sample times the one that lies so far `apart` from it. */
SPINNEY_LOOP_ uint64_t spinney_product_total_(SPINNEY_READ_ const int16_t *x, SPINNEY_READ_ unsigned count, SPINNEY_READ_ int apart) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_PRODUCT_TOTAL_);
#else
    const int16_t *end = x + count, *y = x + apart;
    int64_t sum = 0;
    do sum += (int32_t)*x * *y++;
    while (++x != end);
    return (uint64_t)sum;
#endif
}

/* The least sample, the greatest, and how many are above a level that is between them: in 16, 16 and 32 bits, from the lowest up. */
SPINNEY_LOOP_ uint64_t spinney_survey_(SPINNEY_READ_ const int16_t *x, SPINNEY_READ_ unsigned count, SPINNEY_READ_ int32_t level) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_SURVEY_);
#else
    const int16_t *end = x + count;
    int32_t least = level, greatest = level;
    uint32_t above = 0;
    do {
        if (*x < least) least = *x;
        if (*x > greatest) greatest = *x;
        above += *x > level;
    } while (++x != end);
    return (uint64_t)above << 32 | (uint32_t)greatest << 16 | (uint16_t)least;
#endif
}

/* Replaces each sample by the one that lies `hop` after it. */
SPINNEY_LOOP_ void spinney_move_down_(SPINNEY_READ_ int16_t *x, SPINNEY_READ_ unsigned count, SPINNEY_READ_ unsigned hop) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_MOVE_DOWN_);
#else
    const int16_t *end = x + count, *later = x + hop;
    /* Volatile, or this becomes a call of memmove. */
    do *(volatile int16_t *)x = *later++;
    while (++x != end);
#endif
}
