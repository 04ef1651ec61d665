/* The familiar region: its counts, the distance that a step of a score stands for, the least lead of a class, how each
 * input's level is made, the residuals, and the centres. `moves` are a baseline from its first level's words on, or null. */

SPINNEY_INLINE_ unsigned spinney_all_levels_(const spinney_model_ *m) {
    return SPINNEY_OF_(m, region_levels) + SPINNEY_OF_(m, residuals);
}

SPINNEY_INLINE_ spinney_at_ spinney_residuals_(const spinney_model_ *m) {
    return SPINNEY_AT_(m, region) + 12 + 4 * SPINNEY_OF_(m, region_levels) + 4 * ((SPINNEY_OF_(m, region_levels) + 1) / 2);
}

SPINNEY_INLINE_ uint32_t spinney_model_unit_(const spinney_model_ *m) {
    return spinney_u32_(SPINNEY_AT_(m, region) + 4);
}

/* The baseline's own unit if it has one, and else the model's. */
SPINNEY_INLINE_ uint32_t spinney_unit_(const spinney_model_ *m, const uint32_t *moves) {
    return moves && moves[-3] == SPINNEY_BASELINE_MAGIC_ && moves[2 * spinney_all_levels_(m)] ? moves[2 * spinney_all_levels_(m)] : spinney_model_unit_(m);
}

SPINNEY_INLINE_ unsigned spinney_region_source_(const spinney_model_ *m, unsigned level) {
    return spinney_u16_(SPINNEY_AT_(m, region) + 12 + 4 * SPINNEY_OF_(m, region_levels) + 2 * level);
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

/* The greatest square counts some more times, so that it does not drown among the others. */
SPINNEY_APART_ uint32_t spinney_squares_(const spinney_model_ *m, const uint16_t *level, spinney_at_ part, const uint32_t *moves) {
    const uint16_t *end = level + spinney_all_levels_(m);
    uint32_t sum = 0, most = 0, square;
    if (moves) do square = spinney_remoteness_(*level, part, moves), square *= square, sum += square, most = square > most ? square : most, moves += 2, part += 4;
    while (++level != end);
    else do square = spinney_remoteness_(*level, part, 0), square *= square, sum += square, most = square > most ? square : most, part += 4;
    while (++level != end);
    return sum + SPINNEY_WIDE_(m, emphasis) * most;
}

/* Writes the row's levels and the parts of the nearest centre, and gives the distance from it. Each term of a residual is
 * the index of an input's level, under a signed weight. */
SPINNEY_INLINE_ uint32_t spinney_nearest_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves, uint16_t *levels, spinney_at_ *nearest) {
    unsigned i = 0, term, count = spinney_all_levels_(m);
    spinney_at_ at = spinney_residuals_(m);
    uint32_t least = 0xffffffffu, left;
    do levels[i] = (uint16_t)spinney_level_(m, row, floats, spinney_u32_(SPINNEY_AT_(m, region) + 12 + 4 * i), spinney_region_source_(m, i), SPINNEY_TOP_LEVEL_);
    while (++i < SPINNEY_OF_(m, region_levels));
    for (; i < count; i++) {
        int32_t middle = (int32_t)(SPINNEY_TOP_LEVEL_ / 2) + 1, sum = middle;
        for (term = 0; term < SPINNEY_TERMS_; term++, at += 4) sum += ((int32_t)levels[spinney_u16_(at)] - middle) * spinney_i16_(at + 2) >> SPINNEY_WEIGHT_BITS_;
        levels[i] = (uint16_t)spinney_within_(sum, 0, SPINNEY_TOP_LEVEL_);
    }
    for (i = 0; moves && i < count; i++) levels[i] = spinney_shifted_(levels[i], moves[2 * i]);
    *nearest = at + 4;
    for (left = SPINNEY_WIDE_(m, centres); left; left--, at += 4 + 4 * count) {
        uint32_t squares = spinney_squares_(m, levels, at + 4, moves), distance = spinney_u32_(at) + squares;
        if (distance >= squares && distance < least) least = distance, *nearest = at + 4;
    }
    return least;
}

/* Whether the score is above the threshold. It takes no division. */
SPINNEY_INLINE_ int spinney_strange_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    spinney_at_ centre;
    uint32_t distance = spinney_nearest_(m, row, floats, moves, levels, &centre), unit = spinney_unit_(m, moves);
    return unit <= 0xffffffffu / (SPINNEY_FAMILIAR_ + 1) && distance >= unit * (SPINNEY_FAMILIAR_ + 1);
}

/* Gives the score, and writes any cause. A residual has to be twice as far out as an input that is plainly out. */
SPINNEY_INLINE_ uint32_t spinney_examine_(const spinney_model_ *m, const void *row, int floats, const uint32_t *moves, int32_t *cause) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    spinney_at_ centre;
    uint32_t distance = spinney_nearest_(m, row, floats, moves, levels, &centre), most = 0;
    unsigned i, furthest = 0, inputs = SPINNEY_OF_(m, region_levels);
    if (cause) {
        for (i = 0; i < spinney_all_levels_(m); i++) {
            uint32_t deviation = spinney_remoteness_(levels[i], centre + 4 * i, moves ? moves + 2 * i : moves);
            if (i == inputs && most >= SPINNEY_PLAINLY_OUT_) most *= 2;
            if (deviation > most) most = deviation, furthest = i;
        }
        if (SPINNEY_OF_(m, residuals) && furthest >= inputs) furthest = spinney_u16_(spinney_residuals_(m) + 4 * SPINNEY_TERMS_ * (furthest - inputs));
        *cause = (int32_t)(spinney_region_source_(m, furthest) & SPINNEY_INPUT_);
    }
    return distance / spinney_unit_(m, moves);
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
