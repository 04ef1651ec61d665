/* How far a channel travels: the distances between the sums of neighbouring blocks, added up. A small loop finds that for
 * one size of block, and a larger one for blocks of 1 to 16 samples in one pass. Both go from the newest sample back,
 * because those that fill no block are the oldest. */

SPINNEY_APART_ uint32_t spinney_travel_(const int16_t *first, unsigned size, const spinney_model_ *m) {
    const int16_t *end = first + SPINNEY_OF_(m, length), *x = end;
    int32_t total = 0, last = 0;
    do {
        const int16_t *start = x - size;
        int32_t sum = 0;
        do sum += *--x;
        while (x != start);
        if (x + size != end) total += sum < last ? last - sum : sum - last;
        last = sum;
    } while (x >= first + size);
    return (uint32_t)total;
}

/* What rose and did not last has fallen, so only rises are counted. The assembly knows the order of the fields. */
typedef struct {
    int32_t last[5], rises[5], first[5];
} spinney_blocks_;

/* Takes a block's sum, and gives that of this block and the one before. */
SPINNEY_INLINE_ int32_t spinney_step_(spinney_blocks_ *blocks, unsigned level, int32_t sum) {
    int32_t before = blocks->last[level];
    blocks->last[level] = sum;
    if (sum > before) blocks->rises[level] += sum - before;
    return sum + before;
}

/* Steps through so many eights of samples before `x`, which are at least one. Nothing has risen yet. */
SPINNEY_LOOP_ void spinney_climb_eights_(SPINNEY_READ_ const int16_t *x, SPINNEY_READ_ unsigned eights, SPINNEY_READ_ spinney_blocks_ *SPINNEY_ONLY_ blocks) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_CLIMB_EIGHTS_);
#else
    unsigned fours = 0;
    do {
        int32_t sum;
        x -= 4;
        spinney_step_(blocks, 0, x[3]);
        spinney_step_(blocks, 1, spinney_step_(blocks, 0, x[2]));
        spinney_step_(blocks, 0, x[1]);
        sum = spinney_step_(blocks, 2, spinney_step_(blocks, 1, spinney_step_(blocks, 0, x[0])));
        if (++fours % 2) continue;
        sum = spinney_step_(blocks, 3, sum);
        if (fours % 4 == 0) spinney_step_(blocks, 4, sum);
    } while (fours != 2 * eights);
#endif
}

SPINNEY_APART_ void spinney_climb_(const int16_t *x, spinney_blocks_ *blocks, const spinney_model_ *m) {
    unsigned length = SPINNEY_OF_(m, length), left = length % 8, level;
    const int16_t *end = x + length;
    int32_t sum = 0;
    /* Volatile, or the zeros become a call of memset. */
#define SPINNEY_START_LEVEL_(level, more) \
    if (level < 3 || length >> level) sum += more; \
    blocks->first[level] = blocks->last[level] = sum; \
    ((volatile int32_t *)blocks->rises)[level] = 0;
    SPINNEY_START_LEVEL_(0, end[-1])
    SPINNEY_START_LEVEL_(1, end[-2])
    SPINNEY_START_LEVEL_(2, (int32_t)end[-3] + end[-4])
    SPINNEY_START_LEVEL_(3, (int32_t)end[-5] + end[-6] + end[-7] + end[-8])
    SPINNEY_START_LEVEL_(4, (int32_t)(uint32_t)spinney_sample_total_(end - 16, 8, 0))
    if (length >= 8) spinney_climb_eights_(end, length / 8, blocks);
    while (left--) {
        sum = x[left], level = 0;
        do sum = spinney_step_(blocks, level, sum);
        while (((length - left) >> level++ & 1) == 0);
    }
}
