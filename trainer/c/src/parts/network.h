/* A dense network. */

/* Writes the levels of so many counts, whose exponents need no clamp, and gives their total. */
SPINNEY_LOOP_ uint32_t spinney_plain_levels_(SPINNEY_READ_ const int16_t *counts, SPINNEY_READ_ spinney_at_ scales, SPINNEY_READ_ uint16_t *levels, SPINNEY_READ_ unsigned count) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_PLAIN_LEVELS_);
#else
    const int16_t *end = counts + count;
    uint32_t total = 0;
    do {
        int32_t scale = (int32_t)spinney_u32_(scales), shift = 8 - (int8_t)scale;
        total += spinney_keep_(levels++, spinney_up_to_(((int32_t)*counts * 256 >> (shift > 31 ? 31 : shift)) - (scale >> 8), SPINNEY_TOP_ACTIVATION_));
        scales += 4;
    } while (++counts != end);
    return total;
#endif
}

/* Each hidden layer is its number of units, its shift, its bias and its weights. This writes its activations to `to`,
 * makes them the input, and gives the next layer. */
SPINNEY_APART_ spinney_at_ spinney_hidden_(spinney_activations_ *input, spinney_at_ layer, uint16_t *to, const spinney_model_ *m) {
    unsigned shift = spinney_u16_(layer + 2), together = SPINNEY_OF_(m, together);
    spinney_at_ bias = layer + 4, end = bias + 4 * spinney_u16_(layer), weights = end;
    uint16_t *next = to;
    uint32_t total = 0, sums[4];
    do {
        weights = spinney_sums_(m, input, weights, sums);
#define SPINNEY_ACTIVATE_(unit) if (unit < together) \
    total += spinney_keep_(next + unit, spinney_up_to_((int32_t)(sums[unit] + spinney_u32_(bias + 4 * unit)) >> shift, SPINNEY_TOP_ACTIVATION_));
        SPINNEY_ACTIVATE_(0) SPINNEY_ACTIVATE_(1) SPINNEY_ACTIVATE_(2) SPINNEY_ACTIVATE_(3)
        next += together;
    } while ((bias += 4 * together) != end);
    if (together == 2 && (next - to) & 2) next[0] = next[1] = 0;
    input->start = to, input->end = next, input->excess = total << 7;
    return weights + ((unsigned)(weights - end) & 2);
}

SPINNEY_INLINE_ void spinney_network_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    uint16_t room[SPINNEY_ROOM_(levels) + SPINNEY_ROOM_(units)] SPINNEY_ALIGNED_;
    spinney_at_ scales = SPINNEY_AT_(m, arrays), layer = SPINNEY_AT_(m, layers);
    spinney_activations_ input;
    unsigned i = 0, count = SPINNEY_OF_(m, levels);
    uint32_t total = 0;
    if (!floats && SPINNEY_OF_(m, plain_levels) && !SPINNEY_OF_(m, row_rules)) total = spinney_plain_levels_((const int16_t *)row, scales, room, count);
    else do {
        unsigned source = SPINNEY_OF_(m, in_order) ? i & SPINNEY_INPUT_ : spinney_u16_(scales + 4 * count + 2 * i);
        total += spinney_keep_(room + i, spinney_level_(m, row, floats, spinney_u32_(scales + 4 * i), source, SPINNEY_TOP_ACTIVATION_));
    } while (++i < count);
    spinney_fill_input_(m, &input, room, count, total);
    /* The layers write to two buffers by turns. */
    if (SPINNEY_OF_(m, members) > 0) layer = spinney_hidden_(&input, layer, room + SPINNEY_ROOM_(levels), m);
    if (SPINNEY_OF_(m, members) > 1) layer = spinney_hidden_(&input, layer, room, m);
    spinney_output_(&input, layer, scores, m);
}
