/* A window's features, with the runtime's bits. Each has a recipe of five bytes: kind, channel, fraction, detail, segment. */

enum {
    SPINNEY_MINIMUM_, SPINNEY_MAXIMUM_, SPINNEY_RANGE_, SPINNEY_DIFFERENCE_, SPINNEY_BAND_, SPINNEY_MEAN_, SPINNEY_DEVIATION_,
    SPINNEY_RMS_, SPINNEY_CROSSINGS_, SPINNEY_CORRELATION_, SPINNEY_INTENSITY_, SPINNEY_BALANCE_, SPINNEY_PEAK_, SPINNEY_TROUGH_,
    SPINNEY_ABOVE_, SPINNEY_ROUGHNESS_, SPINNEY_SLICE_, SPINNEY_SPECTRUM_
};

/* A header keeps only the kinds that its model has. */
#define SPINNEY_IS_(name) (SPINNEY_WIDE_(m, kinds) >> SPINNEY_##name##_ & 1 && kind == SPINNEY_##name##_)

/* One window while it is measured. Features that need the same pass over a channel share it. */
typedef struct {
    const int16_t *rings;
    spinney_work_ *scratch; /* two moments for each channel, and then room for a transform */
    uint32_t summed;  /* a bit for each channel that has its moments */
    unsigned oldest, spanned, transformed;
    spinney_work_ extremes[2]; /* of the channel `spanned` */
} spinney_frame_;

SPINNEY_APART_ const spinney_work_ *spinney_moments_(const spinney_model_ *m, spinney_frame_ *frame, unsigned channel) {
    if (!(frame->summed >> channel & 1)) spinney_sum_up_(m, frame->rings + channel * SPINNEY_OF_(m, length), frame->scratch + 2 * channel);
    frame->summed |= (uint32_t)1 << channel;
    return frame->scratch + 2 * channel;
}

SPINNEY_APART_ const spinney_work_ *spinney_span_(const spinney_model_ *m, spinney_frame_ *frame, unsigned channel) {
    const int16_t *ring = frame->rings + channel * SPINNEY_OF_(m, length);
    if (frame->spanned != channel) spinney_extremes_(ring, ring + SPINNEY_OF_(m, length), frame->extremes);
    frame->spanned = channel;
    return frame->extremes;
}

/* With no sample under zero, division rounds down. */
SPINNEY_APART_ int32_t spinney_mean_(const spinney_model_ *m, int32_t sum, unsigned fraction) {
    uint32_t length = SPINNEY_OF_(m, length);
    return (int32_t)((((uint32_t)sum + length * 32768) << fraction) / length) - ((int32_t)32768 << fraction);
}

/* The sample that comes so many after the oldest. */
SPINNEY_INLINE_ const int16_t *spinney_sample_(const spinney_model_ *m, const spinney_frame_ *frame, const int16_t *ring, unsigned place) {
    place += frame->oldest;
    return ring + (place < SPINNEY_OF_(m, length) ? place : place - SPINNEY_OF_(m, length));
}

/* The features that are relative to the deviation, which counts as half a count greater. */
SPINNEY_INLINE_ int32_t spinney_relative_(const spinney_model_ *m, spinney_frame_ *frame, spinney_at_ recipe, const int16_t *ring, const spinney_work_ *own) {
    unsigned kind = spinney_u8_(recipe), channel = spinney_u8_(recipe + 1), detail = spinney_u8_(recipe + 3), segment = spinney_u8_(recipe + 4);
    unsigned length = SPINNEY_OF_(m, length), channels = SPINNEY_OF_(m, width), other;
    uint32_t least = (uint32_t)length * 8, spread = (uint32_t)own[1] + least, total = 0;
    const int16_t *end = ring + length;
    if (SPINNEY_IS_(SPECTRUM)) {
        spinney_work_ *work = frame->scratch + 2 * channels;
        if (frame->transformed != (channel << 4 | segment)) {
            const spinney_work_ *span = spinney_span_(m, frame, channel);
            int32_t mean = spinney_mean_(m, own[0], 0), swing = span[1] - mean > mean - span[0] ? span[1] - mean : mean - span[0];
            const int16_t *x = spinney_sample_(m, frame, ring, length >> segment ? length & ((1u << segment) - 1) : 0);
            spinney_spectrum_(m, x, ring, mean, (uint32_t)swing, segment, work);
            frame->transformed = channel << 4 | segment;
        }
        return spinney_share_(work + (1u << segment), 1u << segment >> 1, detail, spinney_u8_(recipe + 2));
    }
    if (SPINNEY_IS_(SLICE)) {
        unsigned size = length / segment;
        int32_t sum = spinney_slice_(spinney_sample_(m, frame, ring, length - size * (segment - detail)), ring, end, size);
        return spinney_in_deviations_((sum - (spinney_mean_(m, own[0], 4) * (int32_t)size >> 4)) * (int32_t)segment, spread);
    }
    if (SPINNEY_IS_(ROUGHNESS)) {
        unsigned size = 1u << segment, rest = length & (size - 1);
        uint32_t steps = length - rest - size;
        total = spinney_travel_(spinney_sample_(m, frame, ring, rest), ring, end, ring + frame->oldest, size);
        return spinney_log_(2 * total + steps) - spinney_log_(2 * steps) - spinney_log_(spread) + spinney_log_(2 * least);
    }
    if (SPINNEY_IS_(INTENSITY)) return spinney_log_(spread) - spinney_log_(2 * least);
    if (SPINNEY_IS_(PEAK)) return spinney_in_deviations_(spinney_span_(m, frame, channel)[1] * (int32_t)length - own[0], spread);
    if (SPINNEY_IS_(TROUGH)) return spinney_in_deviations_(own[0] - spinney_span_(m, frame, channel)[0] * (int32_t)length, spread);
    if (SPINNEY_IS_(ABOVE)) return (int32_t)((spinney_above_(ring, end, spinney_mean_(m, own[0], 0)) << 10) / length);
    if (!SPINNEY_IS_(BALANCE)) return 0;
    for (other = 0; other < channels; other++) total += (uint32_t)spinney_log_((uint32_t)spinney_moments_(m, frame, other)[1] + least);
    return spinney_log_(spread) - (int32_t)(total / channels);
}

SPINNEY_INLINE_ int32_t spinney_feature_(const spinney_model_ *m, spinney_frame_ *frame, spinney_at_ recipe) {
    unsigned kind = spinney_u8_(recipe), channel = spinney_u8_(recipe + 1), fraction = spinney_u8_(recipe + 2);
    unsigned detail = spinney_u8_(recipe + 3), segment = spinney_u8_(recipe + 4), length = SPINNEY_OF_(m, length);
    const int16_t *ring = frame->rings + channel * length, *end = ring + length, *oldest = ring + frame->oldest;
    const spinney_work_ *own;
    if (kind < SPINNEY_MEAN_) {
        if (SPINNEY_IS_(MINIMUM)) return spinney_span_(m, frame, channel)[0];
        if (SPINNEY_IS_(MAXIMUM)) return spinney_span_(m, frame, channel)[1];
        if (SPINNEY_IS_(RANGE)) return own = spinney_span_(m, frame, channel), own[1] - own[0];
        if (SPINNEY_IS_(DIFFERENCE)) return (int32_t)((spinney_travel_(oldest, ring, end, oldest, 1) << fraction) / (length - 1));
        if (SPINNEY_IS_(BAND)) {
            unsigned rest = length & ((1u << segment) - 1);
            uint32_t amplitude = spinney_band_(spinney_sample_(m, frame, ring, rest), ring, end, detail, segment);
            return (int32_t)((amplitude >> (4 - fraction)) / ((length - rest) / 2));
        }
    }
    if (!(SPINNEY_WIDE_(m, kinds) >> SPINNEY_MEAN_)) return 0;
    own = spinney_moments_(m, frame, channel);
    if (kind >= SPINNEY_INTENSITY_) return spinney_relative_(m, frame, recipe, ring, own);
    if (SPINNEY_IS_(MEAN)) return spinney_mean_(m, own[0], fraction);
    if (SPINNEY_IS_(DEVIATION)) return (int32_t)(((uint32_t)own[1] >> (4 - fraction)) / length);
    if (SPINNEY_IS_(RMS)) return (int32_t)((spinney_root_(spinney_square_(own[1]) + (spinney_square_(own[0]) << 8)) >> (4 - fraction)) / length);
    if (SPINNEY_IS_(CROSSINGS)) return spinney_crossings_(oldest, ring, end, spinney_mean_(m, own[0], 0));
    if (SPINNEY_IS_(CORRELATION)) return spinney_correlation_(m, ring, frame->rings + detail * length, own, spinney_moments_(m, frame, detail));
    return 0;
}

SPINNEY_APART_ void spinney_measure_(const spinney_model_ *m, const int16_t *rings, unsigned latest, spinney_work_ *scratch, int16_t *row) {
    spinney_at_ recipe = SPINNEY_AT_(m, recipes);
    spinney_frame_ frame;
    unsigned i;
    frame.rings = rings;
    frame.scratch = scratch;
    frame.summed = 0;
    frame.oldest = latest + 1 == SPINNEY_OF_(m, length) ? 0 : latest + 1;
    frame.spanned = frame.transformed = 0xffff;
    for (i = 0; i < SPINNEY_OF_(m, features); i++, recipe += 5) {
        row[i] = (int16_t)spinney_within_(spinney_feature_(m, &frame, recipe), -32767 - 1, 32767);
    }
}
