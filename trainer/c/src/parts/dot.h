/* The sums of a few units at once, which read each activation once between them. Weights are stored 128 too high. In a
 * blob those of two units take turns, and the wide layers of a header have four units in a word. */

/* A layer's input. It is aligned as words, and filled up with zeros to a multiple of four. */
typedef struct {
    const uint16_t *start;
    const uint16_t *end; /* of a unit's weights: after the last activation in pairs, and after the zeros in fours */
    uint32_t excess;     /* what the weights' being too high adds to every sum */
} spinney_activations_;

/* Writes a level or an activation, and gives it. */
SPINNEY_INLINE_ uint32_t spinney_keep_(uint16_t *place, uint32_t level) {
    *place = (uint16_t)level;
    return level;
}

/* Makes an input of so many activations that add up to `total`, and writes its zeros. */
SPINNEY_INLINE_ void spinney_fill_input_(const spinney_model_ *m, spinney_activations_ *input, uint16_t *start, unsigned count, uint32_t total) {
    unsigned filled = count;
    /* Volatile, or this becomes a call of memset. */
    for (; filled & 3; filled++) ((volatile uint16_t *)start)[filled] = 0;
    input->start = start, input->end = start + (SPINNEY_OF_(m, together) == 2 ? count : filled), input->excess = total << 7;
}

/* The portable loop: for each activation, a weight of each unit. The assembly is no instruction, but it keeps the loads
 * in an order that needs few registers. */
#ifdef __GNUC__
#define SPINNEY_IN_ORDER_ __asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
#else
#define SPINNEY_IN_ORDER_
#endif
#define SPINNEY_WEIGH_(i, units, sum, unit) if (unit < units) sum += (uint32_t)x[i] * spinney_u8_(w + units * i + unit);
#define SPINNEY_WEIGH_ALL_(i, units) \
    SPINNEY_WEIGH_(i, units, first, 0) SPINNEY_WEIGH_(i, units, second, 1) SPINNEY_WEIGH_(i, units, third, 2) SPINNEY_WEIGH_(i, units, fourth, 3) SPINNEY_IN_ORDER_
#define SPINNEY_DOT_(units) \
    uint32_t first = 0, second = 0, third = 0, fourth = 0; \
    do { \
        SPINNEY_WEIGH_ALL_(0, units) SPINNEY_WEIGH_ALL_(1, units) SPINNEY_WEIGH_ALL_(2, units) SPINNEY_WEIGH_ALL_(3, units) \
        w += 4 * units; \
    } while ((x += 4) < end);

/* The sums of two units, with the excess, in the low and the high half. */
SPINNEY_LOOP_ uint64_t spinney_dot_of_two_(SPINNEY_READ_ const uint16_t *x, SPINNEY_READ_ const uint16_t *end, SPINNEY_READ_ spinney_at_ w) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_DOT_OF_TWO_);
#else
    SPINNEY_DOT_(2)
    return (void)third, (void)fourth, (uint64_t)second << 32 | first;
#endif
}

/* Writes the sums of four units, and gives the weights of the next four. With the DSP extension a word has two units'
 * weights for two activations, and the second unit's are signed. */
SPINNEY_LOOP_ spinney_at_ spinney_dot_of_four_(SPINNEY_READ_ const spinney_activations_ *input, SPINNEY_READ_ spinney_at_ w, SPINNEY_READ_ uint32_t *sums) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_DOT_OF_FOUR_);
#else
    const uint16_t *x = input->start, *end = input->end;
    SPINNEY_DOT_(4)
    sums[0] = first - input->excess, sums[1] = second - input->excess;
    sums[2] = third - input->excess, sums[3] = fourth - input->excess;
    return w;
#endif
}

/* Writes the sums of the next two or four units, and gives the weights after theirs. */
SPINNEY_INLINE_ spinney_at_ spinney_sums_(const spinney_model_ *m, const spinney_activations_ *input, spinney_at_ weights, uint32_t *sums) {
    uint64_t both;
    if (SPINNEY_OF_(m, together) == 4) return spinney_dot_of_four_(input, weights, sums);
    both = spinney_dot_of_two_(input->start, input->end, weights);
    sums[0] = (uint32_t)both - input->excess;
    sums[1] = (uint32_t)(both >> 32) - input->excess;
    return weights + 2 * (unsigned)(input->end - input->start);
}

/* Adds the sums of the last layer to the scores. */
SPINNEY_APART_ void spinney_output_(const spinney_activations_ *input, spinney_at_ weights, spinney_work_ *scores, const spinney_model_ *m) {
    unsigned count = SPINNEY_OF_(m, scores), together = SPINNEY_OF_(m, together), first;
    uint32_t sums[4];
    for (first = 0; first < count; first += together) {
        weights = spinney_sums_(m, input, weights, sums);
#define SPINNEY_SCORE_(unit) if (unit < together && (count % together == 0 || first + unit < count)) spinney_add_to_(scores + first + unit, sums[unit]);
        spinney_add_to_(scores + first, sums[0]);
        SPINNEY_SCORE_(1) SPINNEY_SCORE_(2) SPINNEY_SCORE_(3)
    }
}
