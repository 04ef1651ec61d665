/* A window's features, with the runtime's bits. Each has a recipe of five bytes: kind, channel, fraction, detail, segment.
 * Each pass and each kind of feature is a function of its own, so that it has a cost of its own. */

/* One channel of a window while it is measured. The passes that a recipe needs have been made. */
typedef struct {
    const int16_t *ring;
    unsigned oldest;
    spinney_work_ *moments; /* a sum and a spread for each channel, and then room for a transform */
    const spinney_work_ *own;
    spinney_work_ extremes[2];
} spinney_frame_;

#define SPINNEY_FEATURE_(name) SPINNEY_APART_ int32_t spinney_##name##_(const spinney_frame_ *f, spinney_at_ recipe, const spinney_model_ *m)
#define SPINNEY_FRACTION_ spinney_u8_(recipe + 2)
#define SPINNEY_DETAIL_ spinney_u8_(recipe + 3)
#define SPINNEY_SEGMENT_ spinney_u8_(recipe + 4)
#define SPINNEY_LENGTH_ SPINNEY_OF_(m, length)

/* The mean with so many fraction bits. With no sample under zero, division rounds down. */
SPINNEY_APART_ int32_t spinney_average_(const spinney_frame_ *f, unsigned fraction, const spinney_model_ *m) {
    uint32_t length = SPINNEY_LENGTH_;
    return (int32_t)((((uint32_t)f->own[0] + length * 32768) << fraction) / length) - ((int32_t)32768 << fraction);
}

/* The first of the latest so many samples. */
SPINNEY_INLINE_ const int16_t *spinney_latest_(const spinney_model_ *m, const spinney_frame_ *f, unsigned count) {
    return f->ring + (count <= f->oldest ? f->oldest - count : f->oldest + SPINNEY_LENGTH_ - count);
}

/* The spread of a deviation that is half a count greater, so that a still channel has one too. */
SPINNEY_INLINE_ uint32_t spinney_floored_(const spinney_model_ *m, const spinney_work_ *moments) {
    return (uint32_t)moments[1] + (uint32_t)SPINNEY_LENGTH_ * 8;
}

SPINNEY_FEATURE_(difference) {
    const int16_t *oldest = f->ring + f->oldest;
    return (int32_t)((spinney_travel_(oldest, f->ring, f->ring + SPINNEY_LENGTH_, oldest, 1) << SPINNEY_FRACTION_) / (SPINNEY_LENGTH_ - 1));
}

SPINNEY_FEATURE_(band) {
    unsigned taken = SPINNEY_LENGTH_ >> SPINNEY_SEGMENT_ << SPINNEY_SEGMENT_;
    uint32_t amplitude = spinney_amplitude_(spinney_latest_(m, f, taken), f->ring, f->ring + SPINNEY_LENGTH_, SPINNEY_DETAIL_, SPINNEY_SEGMENT_);
    return (int32_t)((amplitude >> (4 - SPINNEY_FRACTION_)) / (taken / 2));
}

SPINNEY_FEATURE_(mean) {
    return spinney_average_(f, SPINNEY_FRACTION_, m);
}

SPINNEY_FEATURE_(deviation) {
    return (int32_t)(((uint32_t)f->own[1] >> (4 - SPINNEY_FRACTION_)) / SPINNEY_LENGTH_);
}

SPINNEY_FEATURE_(rms) {
    uint32_t total = spinney_root_(spinney_square_(f->own[1]) + (spinney_square_(f->own[0]) << 8));
    return (int32_t)((total >> (4 - SPINNEY_FRACTION_)) / SPINNEY_LENGTH_);
}

SPINNEY_FEATURE_(crossings) {
    int32_t level = spinney_average_(f, 0, m);
    const int16_t *ring = f->ring, *first = ring + f->oldest, *x = first, *end = ring + SPINNEY_LENGTH_;
    uint32_t previous = (uint32_t)(level - *x), count = 0;
    while (SPINNEY_NEXT_(x, ring, end) != first) {
        uint32_t below = (uint32_t)(level - *x);
        count += (below ^ previous) >> 31;
        previous = below;
    }
    return (void)recipe, (int32_t)count;
}

SPINNEY_FEATURE_(correlation) {
    const spinney_work_ *own = f->own, *other = f->moments + 2 * SPINNEY_DETAIL_;
    const int16_t *x = f->ring, *end = x + SPINNEY_LENGTH_;
    const int16_t *y = x - spinney_u8_(recipe + 1) * SPINNEY_LENGTH_ + SPINNEY_DETAIL_ * SPINNEY_LENGTH_;
    int64_t covariance = 0;
    uint64_t above, below;
    int32_t size;
    do covariance += (int32_t)*x * *y++;
    while (++x != end);
    covariance = covariance * (int32_t)SPINNEY_LENGTH_ - (int64_t)own[0] * other[0];
    above = (uint64_t)(covariance < 0 ? -covariance : covariance) << 8;
    for (below = (uint64_t)((int64_t)own[1] * other[1]); below >> 21; below >>= 4) above >>= 4;
    size = below ? (int32_t)((uint32_t)(above < below ? above : below) * 1000 / (uint32_t)below) : 0;
    return covariance < 0 ? -size : size;
}

SPINNEY_FEATURE_(intensity) {
    return (void)recipe, spinney_log_(spinney_floored_(m, f->own)) - spinney_log_((uint32_t)SPINNEY_LENGTH_ * 16);
}

SPINNEY_FEATURE_(balance) {
    uint32_t total = 0;
    unsigned other;
    for (other = 0; other < SPINNEY_OF_(m, width); other++) total += (uint32_t)spinney_log_(spinney_floored_(m, f->moments + 2 * other));
    return (void)recipe, spinney_log_(spinney_floored_(m, f->own)) - (int32_t)(total / SPINNEY_OF_(m, width));
}

/* A peak or a trough. */
SPINNEY_FEATURE_(peak) {
    int32_t length = (int32_t)SPINNEY_LENGTH_, sum = f->own[0];
    int32_t distance = spinney_u8_(recipe) == SPINNEY_PEAK_ ? f->extremes[1] * length - sum : sum - f->extremes[0] * length;
    return spinney_in_deviations_(distance, spinney_floored_(m, f->own));
}

SPINNEY_FEATURE_(above) {
    int32_t level = spinney_average_(f, 0, m);
    const int16_t *x = f->ring, *end = x + SPINNEY_LENGTH_;
    uint32_t count = 0;
    do count += (uint32_t)(level - *x) >> 31;
    while (++x != end);
    return (void)recipe, (int32_t)((count << 10) / SPINNEY_LENGTH_);
}

SPINNEY_FEATURE_(roughness) {
    unsigned size = 1u << SPINNEY_SEGMENT_, taken = SPINNEY_LENGTH_ & (0 - size);
    uint32_t steps = taken - size, total = spinney_travel_(spinney_latest_(m, f, taken), f->ring, f->ring + SPINNEY_LENGTH_, f->ring + f->oldest, size);
    int32_t step = spinney_log_(2 * total + steps) - spinney_log_(2 * steps);
    return step - spinney_log_(spinney_floored_(m, f->own)) + spinney_log_((uint32_t)SPINNEY_LENGTH_ * 16);
}

SPINNEY_FEATURE_(slice) {
    unsigned slices = SPINNEY_SEGMENT_, size = SPINNEY_LENGTH_ / slices;
    const int16_t *x = spinney_latest_(m, f, size * (slices - SPINNEY_DETAIL_));
    int32_t sum = spinney_block_(&x, f->ring, f->ring + SPINNEY_LENGTH_, size);
    return spinney_in_deviations_((sum - (spinney_average_(f, 4, m) * (int32_t)size >> 4)) * (int32_t)slices, spinney_floored_(m, f->own));
}

SPINNEY_APART_ void spinney_transform_(const spinney_frame_ *f, unsigned bits, const spinney_model_ *m) {
    int32_t mean = spinney_average_(f, 0, m), above = f->extremes[1] - mean, below = mean - f->extremes[0];
    const int16_t *x = spinney_latest_(m, f, SPINNEY_LENGTH_ >> bits ? SPINNEY_LENGTH_ >> bits << bits : SPINNEY_LENGTH_);
    spinney_spectrum_(m, x, f->ring, mean, (uint32_t)(above > below ? above : below), bits, f->moments + 2 * SPINNEY_OF_(m, width));
}

/* The logarithm of the share of the power in some bins. A floor of 2^-14 keeps rounding noise out of it. */
SPINNEY_FEATURE_(share) {
    const spinney_work_ *totals = f->moments + 2 * SPINNEY_OF_(m, width) + (1u << SPINNEY_SEGMENT_);
    uint32_t total = (uint32_t)totals[1u << SPINNEY_SEGMENT_ >> 1], least = (total >> 14) + 1;
    uint32_t before = SPINNEY_DETAIL_ ? (uint32_t)totals[SPINNEY_DETAIL_ - 1] : 0;
    return spinney_log_((uint32_t)totals[SPINNEY_FRACTION_] - before + least) - spinney_log_(total + least);
}

/* A header keeps only the kinds that its model has. */
#define SPINNEY_HAS_ANY_(kinds_) (SPINNEY_WIDE_(m, kinds) & (kinds_))
#define SPINNEY_CASE_(kind, value) case kind: if (SPINNEY_HAS_ANY_((uint32_t)1 << kind)) return value; break;

SPINNEY_INLINE_ int32_t spinney_feature_(const spinney_model_ *m, const spinney_frame_ *f, spinney_at_ recipe) {
    switch (spinney_u8_(recipe)) {
        SPINNEY_CASE_(SPINNEY_MINIMUM_, f->extremes[0])
        SPINNEY_CASE_(SPINNEY_MAXIMUM_, f->extremes[1])
        SPINNEY_CASE_(SPINNEY_RANGE_, f->extremes[1] - f->extremes[0])
        SPINNEY_CASE_(SPINNEY_DIFFERENCE_, spinney_difference_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_BAND_, spinney_band_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_MEAN_, spinney_mean_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_DEVIATION_, spinney_deviation_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_RMS_, spinney_rms_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_CROSSINGS_, spinney_crossings_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_CORRELATION_, spinney_correlation_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_INTENSITY_, spinney_intensity_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_BALANCE_, spinney_balance_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_PEAK_, spinney_peak_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_TROUGH_, spinney_peak_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_ABOVE_, spinney_above_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_ROUGHNESS_, spinney_roughness_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_SLICE_, spinney_slice_(f, recipe, m))
        SPINNEY_CASE_(SPINNEY_SPECTRUM_, spinney_share_(f, recipe, m))
        default: break;
    }
    return 0;
}

SPINNEY_APART_ void spinney_measure_(const int16_t *rings, unsigned latest, spinney_work_ *scratch, int16_t *row, const spinney_model_ *m) {
    spinney_at_ recipe = SPINNEY_AT_(m, recipes);
    spinney_frame_ frame;
    const int16_t *end = row + SPINNEY_OF_(m, features);
    unsigned channel, spanned = 0xffff, transformed = 0xffff;
    for (channel = 0; SPINNEY_HAS_ANY_(SPINNEY_SUMMING_) && channel < SPINNEY_OF_(m, width); channel++) {
        if (SPINNEY_WIDE_(m, summed) >> channel & 1) spinney_sum_up_(rings + channel * SPINNEY_LENGTH_, scratch + 2 * channel, m);
    }
    frame.moments = scratch;
    frame.oldest = latest + 1 == SPINNEY_LENGTH_ ? 0 : latest + 1;
    frame.extremes[0] = frame.extremes[1] = 0;
    for (; row != end; recipe += 5) {
        unsigned kind = spinney_u8_(recipe);
        channel = spinney_u8_(recipe + 1);
        frame.ring = rings + channel * SPINNEY_LENGTH_;
        frame.own = scratch + 2 * channel;
        if (SPINNEY_HAS_ANY_(SPINNEY_SPANNING_) >> kind & 1 && spanned != channel) {
            spinney_extremes_(frame.ring, frame.ring + SPINNEY_LENGTH_, frame.extremes);
            spanned = channel;
        }
        if (SPINNEY_HAS_ANY_((uint32_t)1 << SPINNEY_SPECTRUM_) && kind == SPINNEY_SPECTRUM_ && transformed != (channel << 4 | SPINNEY_SEGMENT_)) {
            spinney_transform_(&frame, SPINNEY_SEGMENT_, m);
            transformed = channel << 4 | SPINNEY_SEGMENT_;
        }
        *row++ = spinney_saturated_(spinney_feature_(m, &frame, recipe));
    }
}
