/* A window's features, with the runtime's bits. Each has a recipe of five bytes: kind, channel, fraction, detail, segment.
 * Each kind of feature is a function of its own, so that it has a cost of its own. */

/* A window while it is measured, with what the features of one channel share. */
typedef struct {
    const int16_t *x; /* the channel's samples */
    int32_t sum;
    uint32_t spread;         /* the deviation times the length, with four fraction bits */
    int32_t mean;            /* with four fraction bits, rounded down, or any sample where no feature needs it */
    int32_t log;             /* of the floored spread */
    uint32_t shift, divisor; /* that spread, brought down to 15 bits */
    int32_t least, greatest; /* The least is over the greatest until they have been found. */
    uint32_t above;          /* the samples above the mean, which are found with them */
    spinney_work_ *moments;  /* a sum and a spread for each channel, and then room for a transform */
    int32_t log_of_one;      /* what a deviation of one count has for `log` */
    int32_t mean_log;        /* over all channels, or 0 until it has been found */
    const int16_t *end;      /* of the row */
    spinney_carry_ carry;
} spinney_measuring_;

#define SPINNEY_FEATURE_(name) SPINNEY_APART_ int32_t spinney_##name##_(spinney_measuring_ *f, spinney_at_ recipe, const spinney_model_ *m)
#define SPINNEY_FRACTION_ spinney_u8_(recipe + 2)
#define SPINNEY_DETAIL_ spinney_u8_(recipe + 3)
#define SPINNEY_SEGMENT_ spinney_u8_(recipe + 4)
#define SPINNEY_LENGTH_ SPINNEY_OF_(m, length)
/* A header keeps only the kinds that its model has. */
#define SPINNEY_HAS_ANY_(kinds_) (SPINNEY_WIDE_(m, kinds) & (kinds_))

SPINNEY_APART_ void spinney_sum_up_(spinney_measuring_ *f, spinney_work_ *moments, const spinney_model_ *m) {
    int32_t sum = (int32_t)(uint32_t)spinney_total_(m, &f->carry, spinney_sample_total_, f->x, 0);
    uint64_t squares = spinney_total_(m, &f->carry, spinney_product_total_, f->x, 0);
    moments[0] = sum;
    moments[1] = (int32_t)spinney_root_((squares * SPINNEY_LENGTH_ - spinney_square_(sum)) << 8);
}

/* The spread of a deviation that is half a count greater, so that a still channel has one too. */
SPINNEY_INLINE_ uint32_t spinney_floored_(const spinney_model_ *m, uint32_t spread) {
    return spread + (uint32_t)SPINNEY_LENGTH_ * 8;
}

/* Works out what the features of a summed channel share. */
SPINNEY_APART_ void spinney_enter_(spinney_measuring_ *f, unsigned channel, const spinney_model_ *m) {
    uint32_t length = SPINNEY_LENGTH_, floored;
    f->sum = f->moments[2 * channel];
    f->spread = (uint32_t)f->moments[2 * channel + 1];
    floored = spinney_floored_(m, f->spread);
    /* With no sample under zero, division rounds down. */
    if (SPINNEY_HAS_ANY_(SPINNEY_CENTRING_)) f->mean = (int32_t)((((uint32_t)f->sum + length * 32768) << 4) / length) - ((int32_t)32768 << 4);
    if (SPINNEY_HAS_ANY_(SPINNEY_LOGGING_)) f->log = spinney_log_(floored);
    if (SPINNEY_HAS_ANY_(SPINNEY_SCALING_)) f->shift = spinney_top_bit_(floored | 16384) - 14, f->divisor = floored >> f->shift;
}

/* A distance times the length, in 256ths of the deviation. */
SPINNEY_INLINE_ int32_t spinney_in_deviations_(int32_t distance, uint32_t shift, uint32_t divisor) {
    int32_t size = (int32_t)(((uint32_t)(distance < 0 ? -distance : distance) >> shift << 12) / divisor);
    return distance < 0 ? -size : size;
}

SPINNEY_APART_ void spinney_find_span_(spinney_measuring_ *f, const spinney_model_ *m) {
    uint64_t all = spinney_survey_(f->x, SPINNEY_LENGTH_, f->mean >> 4);
    f->least = (int16_t)(uint16_t)all;
    f->greatest = (int32_t)(uint32_t)all >> 16;
    f->above = (uint32_t)(all >> 32);
}

/* The least and the greatest sample are found once for a channel. */
SPINNEY_INLINE_ void spinney_span_(const spinney_model_ *m, spinney_measuring_ *f) {
    if (f->least > f->greatest) spinney_find_span_(f, m);
}

/* A minimum, a maximum or a range. */
SPINNEY_FEATURE_(extreme) {
    unsigned kind = spinney_u8_(recipe);
    spinney_span_(m, f);
    return kind == SPINNEY_MINIMUM_ ? f->least : kind == SPINNEY_MAXIMUM_ ? f->greatest : f->greatest - f->least;
}

SPINNEY_FEATURE_(difference) {
    return (int32_t)((spinney_travel_(f->x, 1, m) << SPINNEY_FRACTION_) / (SPINNEY_LENGTH_ - 1));
}

SPINNEY_FEATURE_(band) {
    unsigned bits = SPINNEY_SEGMENT_, segments = SPINNEY_LENGTH_ >> bits, taken = segments << bits;
    int setting = (int)(bits << 8 | SPINNEY_DETAIL_);
    /* Sums are carried only where each window has the same segments. */
    uint64_t power = SPINNEY_OF_(m, carried) && !((SPINNEY_LENGTH_ | SPINNEY_OF_(m, hop)) & ((1u << bits) - 1))
                         ? spinney_total_(m, &f->carry, spinney_band_power_, f->x, setting)
                         : spinney_band_power_(f->x + SPINNEY_LENGTH_ - taken, taken, setting);
    return (int32_t)((spinney_root_(power * segments) >> (4 - SPINNEY_FRACTION_)) / (taken / 2));
}

SPINNEY_FEATURE_(mean) {
    return (void)m, f->mean >> (4 - SPINNEY_FRACTION_);
}

SPINNEY_FEATURE_(deviation) {
    return (int32_t)((f->spread >> (4 - SPINNEY_FRACTION_)) / SPINNEY_LENGTH_);
}

SPINNEY_FEATURE_(rms) {
    uint32_t total = spinney_root_(spinney_square_((int32_t)f->spread) + (spinney_square_(f->sum) << 8));
    return (int32_t)((total >> (4 - SPINNEY_FRACTION_)) / SPINNEY_LENGTH_);
}

SPINNEY_FEATURE_(crossings) {
    int32_t level = f->mean >> 4;
    const int16_t *x = f->x, *end = x + SPINNEY_LENGTH_;
    uint32_t previous = (uint32_t)(level - *x), count = 0;
    do {
        uint32_t below = (uint32_t)(level - *x);
        count += (below ^ previous) >> 31;
        previous = below;
    } while (++x != end);
    return (void)recipe, (int32_t)count;
}

SPINNEY_FEATURE_(correlation) {
    const spinney_work_ *other = f->moments + 2 * SPINNEY_DETAIL_;
    int apart = ((int)SPINNEY_DETAIL_ - (int)spinney_u8_(recipe + 1)) * (int)SPINNEY_LENGTH_;
    int64_t covariance = (int64_t)spinney_total_(m, &f->carry, spinney_product_total_, f->x, apart);
    uint64_t above, below = (uint64_t)((int64_t)(int32_t)f->spread * other[1]);
    int32_t size;
    covariance = covariance * (int32_t)SPINNEY_LENGTH_ - (int64_t)f->sum * other[0];
    above = (uint64_t)(covariance < 0 ? -covariance : covariance) << 8;
    /* Both lose four bits at a time, until the lower has 21 at most. */
    while (below >> 33) above >>= 16, below >>= 16;
    while (below >> 21) above >>= 4, below >>= 4;
    size = below ? (int32_t)((uint32_t)(above < below ? above : below) * 1000 / (uint32_t)below) : 0;
    return covariance < 0 ? -size : size;
}

SPINNEY_FEATURE_(intensity) {
    return (void)recipe, (void)m, f->log - f->log_of_one;
}

SPINNEY_FEATURE_(balance) {
    uint32_t total = 0;
    unsigned other;
    if (!f->mean_log) {
        for (other = 0; other < SPINNEY_OF_(m, width); other++) total += (uint32_t)spinney_log_(spinney_floored_(m, (uint32_t)f->moments[2 * other + 1]));
        f->mean_log = (int32_t)(total / SPINNEY_OF_(m, width));
    }
    return (void)recipe, f->log - f->mean_log;
}

/* A peak or a trough. */
SPINNEY_FEATURE_(peak) {
    int32_t length = (int32_t)SPINNEY_LENGTH_;
    spinney_span_(m, f);
    return spinney_in_deviations_(spinney_u8_(recipe) == SPINNEY_PEAK_ ? f->greatest * length - f->sum : f->sum - f->least * length, f->shift, f->divisor);
}

SPINNEY_FEATURE_(above) {
    spinney_span_(m, f);
    return (void)recipe, (int32_t)((f->above << 10) / SPINNEY_LENGTH_);
}

/* The last three kinds come in runs that share their work. Such a function writes a whole run, and gives the place after it. */
#define SPINNEY_RUN_(name) SPINNEY_APART_ int16_t *spinney_##name##_(spinney_measuring_ *f, spinney_at_ recipe, int16_t *row, const spinney_model_ *m)
#define SPINNEY_KIND_AND_CHANNEL_ (spinney_u8_(recipe) | spinney_u8_(recipe + 1) << 8)
#define SPINNEY_RUNS_ON_ (recipe += 5, ++row != end && SPINNEY_KIND_AND_CHANNEL_ == own)

SPINNEY_RUN_(roughness) {
    const int16_t *end = f->end;
    unsigned own = SPINNEY_KIND_AND_CHANNEL_;
    spinney_blocks_ blocks;
    if (SPINNEY_HAS_CASE_(RUN_OF_BLOCKS)) spinney_climb_(f->x, &blocks, m);
    do {
        unsigned bits = SPINNEY_SEGMENT_;
        uint32_t total = SPINNEY_HAS_CASE_(RUN_OF_BLOCKS) && (!SPINNEY_HAS_CASE_(LONG_BLOCK) || bits < 5)
                             ? (uint32_t)(blocks.first[bits] + 2 * blocks.rises[bits] - blocks.last[bits])
                             : spinney_travel_(f->x, 1u << bits, m);
        /* The mean step, raised as the deviation is. */
        uint32_t steps = (uint32_t)((SPINNEY_LENGTH_ >> bits) - 1) << bits;
        *row = (int16_t)(spinney_log_(2 * total + steps) - spinney_log_(2 * steps) - f->log + f->log_of_one);
    } while (SPINNEY_RUNS_ON_);
    return row;
}

/* No slice's mean is more deviations from the window's than the root of their number, so none saturates. */
SPINNEY_RUN_(slices) {
    unsigned own = SPINNEY_KIND_AND_CHANNEL_, slices = SPINNEY_SEGMENT_, size = SPINNEY_LENGTH_ / slices;
    const int16_t *end = f->end, *first = f->x + SPINNEY_LENGTH_ - size * slices;
    int32_t expected = f->mean * (int32_t)size >> 4;
    do {
        int32_t sum = (int32_t)(uint32_t)spinney_sample_total_(first + size * SPINNEY_DETAIL_, size, 0);
        *row = (int16_t)spinney_in_deviations_((sum - expected) * (int32_t)slices, f->shift, f->divisor);
    } while (SPINNEY_RUNS_ON_ && SPINNEY_SEGMENT_ == slices);
    return row;
}

/* The logarithms of the shares of the power in some bins. A floor of 2^-14 keeps rounding noise out of them. */
SPINNEY_RUN_(spectrum) {
    const int16_t *end = f->end;
    const spinney_work_ *totals;
    unsigned own = SPINNEY_KIND_AND_CHANNEL_, bits = SPINNEY_SEGMENT_;
    spinney_transform_ t;
    uint32_t least;
    int32_t log_of_all;
    spinney_span_(m, f);
    t.work = f->moments + 2 * SPINNEY_OF_(m, width);
    t.turns = SPINNEY_START_(spinney_turns_);
    t.bits = bits;
    t.mean = f->mean >> 4;
    t.lift = 15 - spinney_top_bit_((uint32_t)((f->greatest - t.mean) | (t.mean - f->least)));
    totals = spinney_power_(m, &t, f->x);
    least = ((uint32_t)totals[1u << bits >> 1] >> 14) + 1;
    log_of_all = spinney_log_((uint32_t)totals[1u << bits >> 1] + least);
    do {
        uint32_t power = (uint32_t)totals[SPINNEY_FRACTION_] + least;
        if (SPINNEY_DETAIL_) power -= (uint32_t)(totals - 1)[SPINNEY_DETAIL_];
        *row = (int16_t)(SPINNEY_LOG_IN_A_LOOP_(power) - log_of_all);
    } while (SPINNEY_RUNS_ON_ && SPINNEY_SEGMENT_ == bits);
    return row;
}

#define SPINNEY_IS_(name) (SPINNEY_HAS_ANY_((uint32_t)1 << SPINNEY_##name##_) && kind == SPINNEY_##name##_)
#define SPINNEY_CASE_(kind, name) case kind: if (SPINNEY_HAS_ANY_((uint32_t)1 << kind)) return spinney_##name##_(f, recipe, m); break;

SPINNEY_INLINE_ int32_t spinney_single_(const spinney_model_ *m, spinney_measuring_ *f, unsigned kind, spinney_at_ recipe) {
    switch (kind) {
        SPINNEY_CASE_(SPINNEY_MINIMUM_, extreme)
        SPINNEY_CASE_(SPINNEY_MAXIMUM_, extreme)
        SPINNEY_CASE_(SPINNEY_RANGE_, extreme)
        SPINNEY_CASE_(SPINNEY_DIFFERENCE_, difference)
        SPINNEY_CASE_(SPINNEY_BAND_, band)
        SPINNEY_CASE_(SPINNEY_MEAN_, mean)
        SPINNEY_CASE_(SPINNEY_DEVIATION_, deviation)
        SPINNEY_CASE_(SPINNEY_RMS_, rms)
        SPINNEY_CASE_(SPINNEY_CROSSINGS_, crossings)
        SPINNEY_CASE_(SPINNEY_CORRELATION_, correlation)
        SPINNEY_CASE_(SPINNEY_INTENSITY_, intensity)
        SPINNEY_CASE_(SPINNEY_BALANCE_, balance)
        SPINNEY_CASE_(SPINNEY_PEAK_, peak)
        SPINNEY_CASE_(SPINNEY_TROUGH_, peak)
        SPINNEY_CASE_(SPINNEY_ABOVE_, above)
        default: break;
    }
    return 0;
}

SPINNEY_INLINE_ int16_t *spinney_run_(const spinney_model_ *m, spinney_measuring_ *f, unsigned kind, spinney_at_ recipe, int16_t *row) {
    if (SPINNEY_IS_(ROUGHNESS)) return spinney_roughness_(f, recipe, row, m);
    if (SPINNEY_IS_(SLICE)) return spinney_slices_(f, recipe, row, m);
    return SPINNEY_HAS_ANY_((uint32_t)1 << SPINNEY_SPECTRUM_) ? spinney_spectrum_(f, recipe, row, m) : row + 1;
}

/* `f` has its scratch space and its carry, and the rest of it is set here. */
SPINNEY_APART_ void spinney_measure_(spinney_measuring_ *f, const int16_t *samples, int16_t *row, const spinney_model_ *m) {
    spinney_at_ recipe = SPINNEY_AT_(m, recipes);
    unsigned channel, entered = SPINNEY_MAX_CHANNELS_;
    const int16_t *end = f->end = row + SPINNEY_OF_(m, features);
    if (SPINNEY_HAS_ANY_(SPINNEY_LOGGING_)) f->log_of_one = spinney_log_((uint32_t)SPINNEY_LENGTH_ * 16), f->mean_log = 0;
    for (channel = 0; SPINNEY_HAS_ANY_(SPINNEY_SUMMING_) && channel < SPINNEY_OF_(m, width); channel++) {
        f->x = samples + channel * SPINNEY_LENGTH_;
        if (SPINNEY_WIDE_(m, summed) >> channel & 1) spinney_sum_up_(f, f->moments + 2 * channel, m);
    }
    if (SPINNEY_OF_(m, features)) do {
        unsigned kind = spinney_u8_(recipe);
        if ((channel = spinney_u8_(recipe + 1)) != entered) {
            f->x = samples + (entered = channel) * SPINNEY_LENGTH_;
            if (SPINNEY_HAS_ANY_(SPINNEY_SPANNING_)) f->least = 1, f->greatest = 0, f->mean = (int32_t)*f->x * 16;
            if (SPINNEY_HAS_ANY_(SPINNEY_SUMMING_) && SPINNEY_WIDE_(m, summed) >> channel & 1) spinney_enter_(f, channel, m);
        }
        if (SPINNEY_HAS_ANY_(SPINNEY_RUNNING_) && kind >= SPINNEY_ROUGHNESS_) {
            int16_t *next = spinney_run_(m, f, kind, recipe, row);
            recipe += 5 * (unsigned)(next - row), row = next;
        } else {
            *row++ = spinney_saturated_(spinney_single_(m, f, kind, recipe));
            recipe += 5;
        }
    } while (row != end);
}

/* Writes the features of a complete window. `carried` has room for so many sums, and is the same each time. */
SPINNEY_INLINE_ void spinney_features_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, int16_t *row,
                                       spinney_work_ *scratch, spinney_work_ *carried, unsigned sums) {
    spinney_measuring_ window;
    window.moments = scratch;
    if (SPINNEY_OF_(m, carried)) {
        window.carry.next = carried;
        window.carry.end = carried + 2 * sums;
        window.carry.is_kept = (state->measured & 3) == 2;
        state->measured |= 1;
    }
    spinney_measure_(&window, spinney_tracks_(m, samples), row, m);
}
