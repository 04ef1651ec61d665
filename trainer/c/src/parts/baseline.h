/* Learning in place. A baseline is a magic word, the checksum of its model's region, the number of rows in its means,
 * two words for each level, a tally, and its own checksum. One of version 1 has no tally. */

SPINNEY_INLINE_ unsigned spinney_tally_at_(const spinney_model_ *m) {
    return 3 + 2 * spinney_all_levels_(m);
}

SPINNEY_INLINE_ unsigned spinney_baseline_words_(const spinney_model_ *m) {
    return spinney_tally_at_(m) + SPINNEY_TALLY_WORDS_ + 1;
}

/* Where a baseline of this magic word has its checksum. */
SPINNEY_INLINE_ unsigned spinney_seal_at_(const spinney_model_ *m, uint32_t magic) {
    return spinney_tally_at_(m) + (magic == SPINNEY_BASELINE_MAGIC_ ? SPINNEY_TALLY_WORDS_ : 0);
}

/* Makes it a baseline of version 2, with zeros from this word on. */
SPINNEY_INLINE_ void spinney_renew_baseline_(const spinney_model_ *m, uint32_t *baseline, unsigned first) {
    baseline[0] = SPINNEY_BASELINE_MAGIC_;
    for (; first < spinney_baseline_words_(m) - 1; first++) ((volatile uint32_t *)baseline)[first] = 0;
}

SPINNEY_INLINE_ void spinney_seal_baseline_(const spinney_model_ *m, uint32_t *baseline) {
    unsigned last = spinney_baseline_words_(m) - 1;
    baseline[last] = spinney_crc_(baseline, 4 * (uint32_t)last);
}

static inline void spinney_start_baseline_(const spinney_model_ *m, uint32_t *baseline) {
    baseline[1] = SPINNEY_WIDE_(m, region_checksum);
    spinney_renew_baseline_(m, baseline, 2);
    spinney_seal_baseline_(m, baseline);
}

SPINNEY_INLINE_ int spinney_is_baseline_magic_(uint32_t magic) {
    return magic == SPINNEY_BASELINE_MAGIC_ || magic == SPINNEY_FIRST_BASELINE_MAGIC_;
}

static inline int spinney_is_baseline_(const spinney_model_ *m, const uint32_t *baseline) {
    unsigned last = spinney_seal_at_(m, baseline[0]);
    return spinney_is_baseline_magic_(baseline[0]) && baseline[1] == SPINNEY_WIDE_(m, region_checksum) &&
           baseline[last] == spinney_crc_(baseline, 4 * (uint32_t)last);
}

/* What a baseline aims at is the share of false alarms in 65,536ths, under the number of rows that is enough for it. */
SPINNEY_INLINE_ uint32_t spinney_rows_wanted_(const spinney_model_ *m, const uint32_t *baseline) {
    uint32_t enough = SPINNEY_WIDE_(m, learning) >> 16, counted = baseline[0] == SPINNEY_BASELINE_MAGIC_ ? baseline[spinney_tally_at_(m) + 1] : 0;
    return counted < enough ? enough - counted : 0;
}

SPINNEY_INLINE_ uint32_t spinney_share_of_(uint32_t learning, uint32_t count) {
    return count * (learning & 0xffff) >> 16;
}

/* The least score above a bin. There are four to an octave. */
SPINNEY_INLINE_ uint32_t spinney_edge_(unsigned bin) {
    return (uint32_t)(5 + bin % 4) << (bin / 4 + 3);
}

/* Counts the last of the `seen` rows, and sets the threshold anew. A tally is the baseline's own unit or 0, the rows that
 * it has counted, those that it has passed over, and a histogram of their scores with two bins to a word. */
SPINNEY_INLINE_ void spinney_tally_(uint32_t *tally, uint32_t distance, uint32_t unit, uint32_t seen, uint32_t learning) {
    uint32_t counted = tally[1] < SPINNEY_MOST_SEEN_ - 1 ? tally[1] + 1 : SPINNEY_MOST_SEEN_ / 2, *bins = tally + 3;
    /* Means that knew fewer rows gave worse scores, so those fade each time that the rows double. */
    uint32_t fades = !(counted & (counted - 1)), score = distance / unit, total = 0, above = 0;
    unsigned own = 0, bin;
    tally[1] = counted;
    if (seen == SPINNEY_SETTLED_ || counted == SPINNEY_MOST_SEEN_ / 2) tally[2] = 0;
    while (own < SPINNEY_BINS_ - 1 && score >= spinney_edge_(own)) own++;
    for (bin = 0; bin < SPINNEY_BINS_ / 2; bin++) {
        uint32_t word = (bins[bin] & ~(fades << 16)) >> fades;
        if (bin == own / 2 && seen > SPINNEY_SETTLED_) word += (uint32_t)SPINNEY_ROW_WEIGHT_ << own % 2 * 16;
        bins[bin] = word;
        total += (word >> 16) + (word & 0xffff);
    }
    for (bin = SPINNEY_BINS_ - 1; bin; bin--) {
        above += bins[bin / 2] >> bin % 2 * 16 & 0xffff;
        if (above > spinney_share_of_(learning, total)) break;
    }
    /* From too few rows, a threshold may rise but not fall. */
    if (counted < learning >> 16 && spinney_edge_(bin) <= SPINNEY_FAMILIAR_) tally[0] = 0;
    else tally[0] = (unit < SPINNEY_MOST_UNIT_ ? unit : (uint32_t)SPINNEY_MOST_UNIT_) * spinney_edge_(bin) / SPINNEY_FAMILIAR_ + 1;
}

/* Gives a level, which is shifted already, its share in the mean shift and the mean deviation of so many rows. */
SPINNEY_INLINE_ void spinney_follow_(uint32_t *moved, uint16_t level, spinney_at_ part, int32_t rows) {
    int32_t step = ((int32_t)level - (int32_t)spinney_u16_(part)) * 256 / rows, before = (int32_t)(moved[1] >> 8);
    int32_t deviation = (int32_t)spinney_remoteness_((uint16_t)((int32_t)level - (step >> 8)), part, 0);
    uint32_t mean = (uint32_t)(before + (64 * deviation - before) / rows);
    uint32_t narrowing = 256 * (uint32_t)SPINNEY_USUAL_DEVIATION_ / (mean > SPINNEY_USUAL_DEVIATION_ ? mean : SPINNEY_USUAL_DEVIATION_);
    moved[0] += (uint32_t)step;
    moved[1] = mean << 8 | (256 - (narrowing ? narrowing : 1));
}

SPINNEY_INLINE_ void spinney_learn_(const spinney_model_ *m, const void *row, int floats, uint32_t *baseline) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    uint32_t *tally = baseline + spinney_tally_at_(m), unit = spinney_model_unit_(m), learning = SPINNEY_WIDE_(m, learning), seen = baseline[2], distance;
    spinney_at_ centre;
    unsigned i;
    /* A reading that is missing says nothing of the machine. */
    for (i = 0; i < SPINNEY_OF_(m, region_levels); i++) {
        unsigned source = spinney_region_source_(m, i);
        if (source & SPINNEY_NEVER_MISSING_ && !spinney_input_(m, row, floats, source & SPINNEY_INPUT_, &distance)) return;
    }
    if (baseline[0] == SPINNEY_FIRST_BASELINE_MAGIC_) spinney_renew_baseline_(m, baseline, spinney_tally_at_(m));
    distance = spinney_nearest_(m, row, floats, baseline + 3, levels, &centre);
    /* One glitch is always forgiven, and more only while they are far rarer than false alarms. */
    if (seen >= SPINNEY_RECENT_ && distance / SPINNEY_GROSS_ > (tally[0] ? tally[0] : unit) && tally[2] < spinney_share_of_(learning, (learning >> 16) + tally[1] / 4)) {
        tally[2]++;
    } else {
        baseline[2] = seen = seen < SPINNEY_MOST_SEEN_ ? seen + 1 : SPINNEY_MOST_SEEN_;
        spinney_tally_(tally, distance, unit, seen, learning);
        seen = seen >= SPINNEY_SETTLED_ ? seen - (SPINNEY_SETTLED_ - SPINNEY_RECENT_) : seen < SPINNEY_RECENT_ ? seen : SPINNEY_RECENT_;
        for (i = 0; i < spinney_all_levels_(m); i++) spinney_follow_(baseline + 3 + 2 * i, levels[i], centre + 4 * i, (int32_t)seen);
    }
    spinney_seal_baseline_(m, baseline);
}
