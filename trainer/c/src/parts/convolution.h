/* One dense layer that is applied at several positions along a window's frames, then pooled, then one more dense layer. Its
 * arrays are the scales of the first features, the units' bias, and the weights of those features, of the frames at a
 * position and of the scores. */

/* Writes the levels of so many features of the frames, and gives their total. All have one scale, with 0 in the middle. */
SPINNEY_INLINE_ uint32_t spinney_levels_of_frames_(const void *features, int floats, uint16_t *levels, unsigned count) {
    uint32_t total = 0, value;
    do {
        int32_t number = spinney_present_(features, floats, --count, &value) ? spinney_fixed_(value, floats, 0) : 0;
        total += spinney_keep_(levels + count, spinney_up_to_(number + SPINNEY_TOP_ACTIVATION_ / 2 + 1, SPINNEY_TOP_ACTIVATION_));
    } while (count);
    return total;
}

/* In a function of its own, the loop has its values in registers. */
SPINNEY_APART_ uint32_t spinney_frame_levels_(const void *features, uint16_t *levels, const spinney_model_ *m) {
    return spinney_levels_of_frames_(features, 0, levels, SPINNEY_OF_(m, span));
}

/* Adds one position's activations to the maxima, and to the means of its part. */
SPINNEY_APART_ void spinney_pool_(const spinney_activations_ *input, spinney_at_ weights, const uint32_t *starts, uint16_t *tops, uint16_t *means, const spinney_model_ *m) {
    const uint32_t *end = starts + SPINNEY_OF_(m, filters);
    uint32_t sums[4];
    do {
        const uint32_t *sum = sums;
        weights = spinney_sums_(m, input, weights, sums);
        do {
            uint32_t level = spinney_up_to_((int32_t)(*sum + *starts++) >> SPINNEY_OF_(m, filter_shift), SPINNEY_TOP_ACTIVATION_);
            if (level > *tops) *tops = (uint16_t)level;
            *means = (uint16_t)(*means + (level >> SPINNEY_OF_(m, pooling)));
            tops++, means++;
        } while (++sum != sums + SPINNEY_OF_(m, together));
    } while (starts != end);
}

SPINNEY_INLINE_ void spinney_convolution_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    uint16_t levels[SPINNEY_ROOM_(levels)] SPINNEY_ALIGNED_, pooled[SPINNEY_ROOM_(pooled)] SPINNEY_ALIGNED_;
    uint32_t starts[SPINNEY_ROOM_(filters)], total = 0;
    unsigned summaries = SPINNEY_OF_(m, summaries), span = SPINNEY_OF_(m, span), positions = SPINNEY_OF_(m, positions);
    unsigned units = SPINNEY_OF_(m, filters), count = (((positions - 1) >> SPINNEY_OF_(m, pooling)) + 2) * units, at;
    spinney_at_ scales = SPINNEY_AT_(m, arrays), bias = scales + 4 * summaries, weights = bias + 4 * units;
    /* The last position ends with the row. */
    unsigned first = SPINNEY_OF_(m, features) - span - (positions - 1) * SPINNEY_OF_(m, stride);
    spinney_activations_ input;
    for (at = 0; at < summaries; at++) {
        total += spinney_keep_(levels + at, spinney_level_(m, row, floats, spinney_u32_(scales + 4 * at), at & SPINNEY_INPUT_, SPINNEY_TOP_ACTIVATION_));
    }
    spinney_fill_input_(m, &input, levels, summaries, total);
    /* Each unit's sum starts from its bias and what the first features add, at every position. */
    for (at = 0; at < units; at += SPINNEY_OF_(m, together)) weights = spinney_sums_(m, &input, weights, starts + at);
    for (at = 0; at < units; at++) starts[at] += spinney_u32_(bias + 4 * at);
    /* Volatile, or this becomes a call of memset. */
    for (at = 0; at < count; at++) ((volatile uint16_t *)pooled)[at] = 0;
    for (at = 0; at < positions; at++, first += SPINNEY_OF_(m, stride)) {
        total = floats ? spinney_levels_of_frames_((const float *)row + first, 1, levels, span) : spinney_frame_levels_((const int16_t *)row + first, levels, m);
        spinney_fill_input_(m, &input, levels, span, total);
        spinney_pool_(&input, weights, starts, pooled, pooled + ((at >> SPINNEY_OF_(m, pooling)) + 1) * units, m);
    }
    weights += units * (unsigned)(input.end - input.start);
    for (at = 0, total = 0; at < count; at++) total += pooled[at];
    input.start = pooled, input.end = pooled + count, input.excess = total << 7;
    spinney_output_(&input, weights, scores, m);
}
