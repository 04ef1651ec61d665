/* Trees of one regular shape. Every cut is evaluated once, into a byte, and a node is the index of its cut. */

SPINNEY_APART_ uint8_t *spinney_compare_(uint8_t *side, const uint8_t *end, spinney_at_ threshold, int32_t above) {
    do {
        *side++ = (uint8_t)((uint32_t)(spinney_i16_(threshold) - above) >> 31);
        threshold += 2;
    } while (side != end);
    return side;
}

SPINNEY_INLINE_ unsigned spinney_tree_bytes_(unsigned depth, unsigned oblivious) {
    return (oblivious ? 1 + depth : 1u << depth) + (1u << depth >> 1);
}

/* A tree is its weight, its nodes and its leaves of four bits. The children of node n are 2n and 2n + 1. */
SPINNEY_INLINE_ uint32_t spinney_walk_shape_(spinney_at_ tree, spinney_at_ end, const uint8_t *sides, unsigned depth, unsigned oblivious) {
    uint32_t sum = 0;
    for (; tree != end; tree += spinney_tree_bytes_(depth, oblivious)) {
        unsigned path = !oblivious, leaves;
#define SPINNEY_LEVEL_(level) if (level < depth) path += path + sides[spinney_u8_(tree + (oblivious ? level : path))];
        SPINNEY_LEVEL_(1) SPINNEY_LEVEL_(2) SPINNEY_LEVEL_(3) SPINNEY_LEVEL_(4) SPINNEY_LEVEL_(5) SPINNEY_LEVEL_(6) SPINNEY_LEVEL_(7)
        /* The last level picks one half of a byte. */
        leaves = spinney_u8_(tree + path + (oblivious ? 1 + depth : 1u << depth >> 1));
        sum += (leaves >> 4 * sides[spinney_u8_(tree + (oblivious ? depth : path))] & 15) * spinney_u8_(tree);
    }
    return sum;
}

SPINNEY_APART_ uint32_t spinney_walk_(spinney_at_ tree, spinney_at_ end, const uint8_t *sides, const spinney_model_ *m) {
#ifdef SPINNEY_LIBRARY_
    /* Each shape has a walk of its own, with no loop over the levels. */
#define SPINNEY_SHAPE_(n) \
    if (SPINNEY_OF_(m, depth) == n) \
        return SPINNEY_OF_(m, oblivious) ? spinney_walk_shape_(tree, end, sides, n, 1) : spinney_walk_shape_(tree, end, sides, n, 0);
    SPINNEY_SHAPE_(4) SPINNEY_SHAPE_(3) SPINNEY_SHAPE_(5) SPINNEY_SHAPE_(2) SPINNEY_SHAPE_(6) SPINNEY_SHAPE_(1)
#endif
    return spinney_walk_shape_(tree, end, sides, SPINNEY_OF_(m, depth), SPINNEY_OF_(m, oblivious));
}

SPINNEY_INLINE_ void spinney_regular_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    uint8_t sides[SPINNEY_ROOM_(sides)], *side = sides;
    spinney_at_ at = SPINNEY_AT_(m, arrays), counts = at + 4 * SPINNEY_OF_(m, runs);
    spinney_at_ tree = counts + 2 * SPINNEY_OF_(m, scores);
    unsigned i;
    sides[0] = 0;
    /* From its lowest bit up, a run of cuts has an exponent (8 bits), an input (12), how many of its cuts
     * send a missing value right (6), and how many it has (6). Their thresholds come before the trees. */
    for (; at != counts; at += 4) {
        uint32_t run = spinney_u32_(at), missing_right = run << 6 >> 26, value;
        int32_t key = -0x10000;
        if (spinney_input_(m, row, floats, (unsigned)(run << 12 >> 20), &value)) key = spinney_fixed_(value, floats, (int8_t)run);
        else if (missing_right) key = spinney_i16_(tree + 2 * missing_right - 2);
        side = spinney_compare_(side, side + (run >> 26), tree, key + 1);
        tree += 2 * (run >> 26);
    }
    for (i = 0; i < SPINNEY_OF_(m, scores); i++) {
        spinney_at_ end = tree + (uint32_t)spinney_u16_(counts + 2 * i) * spinney_tree_bytes_(SPINNEY_OF_(m, depth), SPINNEY_OF_(m, oblivious));
        spinney_add_to_(scores + i, spinney_walk_(tree, end, sides, m));
        tree = end;
    }
}
