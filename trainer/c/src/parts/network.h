/* A dense network. Weights are stored 128 too high, and those of two units take turns. */

/* The sums of two units, in the low and the high half, over a multiple of four activations. */
SPINNEY_APART_ uint64_t spinney_dot_(const uint16_t *x, const uint16_t *end, spinney_at_ w) {
    uint32_t first = 0, second = 0;
    do {
#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN) && !defined(__aarch64__)
#define SPINNEY_PAIR_(i) { \
        uint32_t pair, weights, own; \
        __builtin_memcpy(&pair, x + i, 4); \
        __builtin_memcpy(&weights, w + 2 * i, 4); \
        __asm__("uxtb16 %2, %3\n\tsmlad %0, %2, %4, %0\n\tuxtb16 %2, %3, ror #8\n\tsmlad %1, %2, %4, %1" \
                : "+&r"(first), "+&r"(second), "=&r"(own) : "r"(weights), "r"(pair)); }
#else
#ifdef __GNUC__
/* No instruction, but it keeps the loads in an order that needs few registers. */
#define SPINNEY_IN_ORDER_ __asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
#else
#define SPINNEY_IN_ORDER_
#endif
#define SPINNEY_ONE_(i) first += (uint32_t)x[i] * spinney_u8_(w + 2 * (i)); second += (uint32_t)x[i] * spinney_u8_(w + 2 * (i) + 1); SPINNEY_IN_ORDER_
#define SPINNEY_PAIR_(i) SPINNEY_ONE_(i) SPINNEY_ONE_(i + 1)
#endif
        SPINNEY_PAIR_(0) SPINNEY_PAIR_(2)
        w += 8;
    } while ((x += 4) < end);
    return (uint64_t)second << 32 | first;
}

/* Fills the activations up to a multiple of four, and gives what the weights' being too high adds to every sum. */
SPINNEY_APART_ uint32_t spinney_excess_(uint16_t *x, unsigned width) {
    uint32_t total = 0;
    unsigned i;
    for (i = 0; i != width; i++) total += x[i];
    /* Volatile, or this becomes a call of memset. */
    for (; i & 3; i++) ((volatile uint16_t *)x)[i] = 0;
    return total << 7;
}

SPINNEY_INLINE_ uint16_t spinney_activation_(uint32_t sum, unsigned shift) {
    int32_t level = (int32_t)sum >> shift;
    return (uint16_t)(level >> 12 ? ~(uint32_t)(level >> 31) >> 20 : (uint32_t)level);
}

/* Each hidden layer is its number of units, its shift, its bias and its weights. Then come the scores' weights. */
SPINNEY_APART_ void spinney_layers_(uint16_t *from, spinney_work_ *scores, const spinney_model_ *m) {
    spinney_at_ at = SPINNEY_AT_(m, layers);
    uint16_t *to = from + SPINNEY_ROOM_(levels), *next;
    unsigned width = SPINNEY_OF_(m, levels), hidden, unit;
    uint32_t excess = spinney_excess_(from, width);
    for (hidden = SPINNEY_OF_(m, members); hidden; hidden--) {
        unsigned units = spinney_u16_(at), shift = spinney_u16_(at + 2);
        spinney_at_ bias = at + 4;
        at = bias + 4 * units;
        next = to;
        do {
            uint64_t sums = spinney_dot_(from, from + width, at);
            next[0] = spinney_activation_((uint32_t)sums - excess + spinney_u32_(bias), shift);
            next[1] = spinney_activation_((uint32_t)(sums >> 32) - excess + spinney_u32_(bias + 4), shift);
            at += 2 * width, bias += 8;
        } while ((next += 2) != to + units);
        at += width * units & 2;
        next = from, from = to, to = next, width = units;
        excess = spinney_excess_(from, width);
    }
    for (unit = 0; unit < SPINNEY_OF_(m, scores); unit += 2, at += 2 * width) {
        uint64_t sums = spinney_dot_(from, from + width, at);
        spinney_add_to_(scores + unit, (uint32_t)sums - excess);
        if (unit + 1 < SPINNEY_OF_(m, scores)) spinney_add_to_(scores + unit + 1, (uint32_t)(sums >> 32) - excess);
    }
}

SPINNEY_INLINE_ void spinney_network_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    uint16_t room[SPINNEY_ROOM_(levels) + SPINNEY_ROOM_(units)] SPINNEY_ALIGNED_;
    spinney_at_ scales = SPINNEY_AT_(m, arrays);
    unsigned i = 0, count = SPINNEY_OF_(m, levels);
    do {
        unsigned source = SPINNEY_OF_(m, in_order) ? i & SPINNEY_INPUT_ : spinney_u16_(scales + 4 * count + 2 * i);
        room[i] = spinney_level_(m, row, floats, spinney_u32_(scales + 4 * i), source, SPINNEY_TOP_ACTIVATION_);
    } while (++i < count);
    spinney_layers_(room, scores, m);
}
