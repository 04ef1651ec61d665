/* The familiar region: a count of levels, the distance that a step of a score stands for, the least lead of a
 * class, how each level is made, and the centres. `moves` are a baseline's two words for each level, or null. */

SPINNEY_INLINE_ unsigned spinney_region_source_(const spinney_model_ *m, unsigned level) {
    return spinney_u16_(SPINNEY_AT_(m, region) + 12 + 4 * SPINNEY_OF_(m, region_levels) + 2 * level);
}

SPINNEY_INLINE_ uint16_t spinney_region_level_(const spinney_model_ *m, const void *row, int floats, unsigned level) {
    return (uint16_t)spinney_level_(m, row, floats, spinney_u32_(SPINNEY_AT_(m, region) + 12 + 4 * level), spinney_region_source_(m, level), SPINNEY_TOP_LEVEL_);
}

SPINNEY_INLINE_ uint16_t spinney_shifted_(uint16_t level, uint32_t shift) {
    return (uint16_t)spinney_within_((int32_t)level - ((int32_t)shift >> 8), 0, SPINNEY_TOP_LEVEL_);
}

/* In 64ths of a spread. Each part of a centre is a mean, with a gain above it. */
SPINNEY_INLINE_ uint32_t spinney_remoteness_(uint16_t level, spinney_at_ part, const uint32_t *moved) {
    int32_t distance = (int32_t)level - (int32_t)spinney_u16_(part);
    uint32_t deviation = (uint32_t)(distance < 0 ? -distance : distance) * spinney_u16_(part + 2) >> SPINNEY_GAIN_BITS_;
    if (moved) deviation = deviation * (256 - (moved[1] & 255)) >> 8;
    return deviation / (SPINNEY_MAX_DEVIATION_ + 1) ? SPINNEY_MAX_DEVIATION_ : deviation;
}

SPINNEY_APART_ uint32_t spinney_squares_(const uint16_t *level, const uint16_t *end, spinney_at_ part, const uint32_t *moves) {
    uint32_t sum = 0, deviation;
    if (moves) do deviation = spinney_remoteness_(*level, part, moves), sum += deviation * deviation, moves += 2, part += 4;
    while (++level != end);
    else do deviation = spinney_remoteness_(*level, part, 0), sum += deviation * deviation, part += 4;
    while (++level != end);
    return sum;
}

/* Writes the row's levels and the parts of the nearest centre, and gives the distance from it. */
SPINNEY_INLINE_ uint32_t spinney_nearest_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves, uint16_t *levels, spinney_at_ *nearest) {
    unsigned i = 0, count = SPINNEY_OF_(m, region_levels);
    spinney_at_ centre = SPINNEY_AT_(m, region) + 12 + 4 * count + 4 * ((count + 1) / 2);
    uint32_t least = 0xffffffffu, left;
    do {
        levels[i] = spinney_region_level_(m, row, floats, i);
        if (moves) levels[i] = spinney_shifted_(levels[i], moves[2 * i]);
    } while (++i < count);
    *nearest = centre + 4;
    for (left = SPINNEY_WIDE_(m, centres); left; left--, centre += 4 + 4 * count) {
        uint32_t squares = spinney_squares_(levels, levels + count, centre + 4, moves), distance = spinney_u32_(centre) + squares;
        if (distance >= squares && distance < least) least = distance, *nearest = centre + 4;
    }
    return least;
}

/* Whether the score is above the threshold. It takes no division. */
SPINNEY_INLINE_ int spinney_strange_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    spinney_at_ centre;
    uint32_t distance = spinney_nearest_(m, row, floats, moves, levels, &centre), unit = spinney_u32_(SPINNEY_AT_(m, region) + 4);
    return unit <= 0xffffffffu / (SPINNEY_FAMILIAR_ + 1) && distance >= unit * (SPINNEY_FAMILIAR_ + 1);
}

/* Gives the score, and writes any cause. */
SPINNEY_INLINE_ uint32_t spinney_examine_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves, int32_t *cause) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    spinney_at_ centre;
    uint32_t distance = spinney_nearest_(m, row, floats, moves, levels, &centre), most = 0;
    unsigned i, furthest = 0;
    if (cause) {
        for (i = 0; i < SPINNEY_OF_(m, region_levels); i++) {
            uint32_t deviation = spinney_remoteness_(levels[i], centre + 4 * i, moves ? moves + 2 * i : moves);
            if (deviation > most) most = deviation, furthest = i;
        }
        *cause = (int32_t)(spinney_region_source_(m, furthest) & SPINNEY_INPUT_);
    }
    return distance / spinney_u32_(SPINNEY_AT_(m, region) + 4);
}

/* Whether the winner leads every other class by enough. */
static inline int spinney_convinces_(const spinney_model_ *m, const spinney_work_ *scores, int32_t winner) {
    uint32_t least = spinney_u32_(SPINNEY_AT_(m, region) + 8);
    unsigned i;
    if (SPINNEY_OF_(m, output) == SPINNEY_SIGMOID_) return (scores[0] < 0 ? 0 - (uint32_t)scores[0] : (uint32_t)scores[0]) >= least;
    for (i = 0; i < SPINNEY_OF_(m, scores); i++) {
        uint32_t lead = (uint32_t)scores[winner] - (uint32_t)scores[i];
        if (i != (unsigned)winner && (scores[winner] < scores[i] ? 0 - lead : lead) < least) return 0;
    }
    return 1;
}
