/* From samples to windows, and from classes to a vote and to events. A state of zeros is a new one. */

/* The nearest count, with halves away from zero, less the offset, from the float's bits alone. The low half of `word`
 * is a multiplier that counts in 2^-15, and the high half an offset in steps. */
SPINNEY_INLINE_ int16_t spinney_count_(uint32_t bits, int32_t exponent, uint32_t word) {
    uint32_t mantissa = bits << 8 | 0x80000000u, multiplier = word & 0xffff;
    uint32_t product = multiplier == 32768 ? mantissa >> 1 : (mantissa >> 16) * multiplier + ((bits & 255) * multiplier >> 8);
    int32_t shift = 156 - (int32_t)(bits << 1 >> 24) - exponent, count = 0;
    /* The least shift still leaves a count that saturates at any offset. */
    if (shift < 32) count = (int32_t)(((product >> (shift < 1 ? 1 : shift)) + 1) >> 1);
    return spinney_saturated_((bits >> 31 ? -count : count) - ((int32_t)word >> 16) * SPINNEY_OFFSET_STEP_);
}

/* Writes the counts of a sample whose scales are powers of two, and gives 0. `places` has 6 bits for the channels, 13 for
 * the places from one to the next, and 13 for how far from its place the previous count is, which NaN repeats. */
SPINNEY_LOOP_ int spinney_plain_counts_(SPINNEY_READ_ const float *values, SPINNEY_READ_ int16_t *first, SPINNEY_READ_ spinney_at_ exponents, SPINNEY_READ_ int32_t places) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_PLAIN_COUNTS_);
#else
    const float *end = values + (places & 63);
    for (;; first += places >> 6 & 0x1fff) {
        uint32_t bits = spinney_bits_(values);
        *first = spinney_is_nan_(bits) ? first[places >> 19] : spinney_count_(bits, (int8_t)spinney_u8_(exponents), 32768);
        if (exponents++, ++values == end) return 0;
    }
#endif
}

/* Whether a float becomes a count by a shift alone. */
#define SPINNEY_HAS_PLAIN_SCALES_(m) (!SPINNEY_OF_(m, scaled_channels) && !SPINNEY_WIDE_(m, rule_words))

SPINNEY_INLINE_ int spinney_convert_(const spinney_model_ *m, const void *sample, int16_t *place, int32_t previous) {
    uint32_t places = (uint32_t)previous << 19 | (uint32_t)SPINNEY_OF_(m, intake) << 6 | SPINNEY_OF_(m, width);
    return spinney_plain_counts_((const float *)sample, place, SPINNEY_AT_(m, exponents), (int32_t)places);
}

/* Each channel's samples lie in their order, so that no pass has to wrap around. This goes on from a complete window to
 * the next, and gives the place of the next sample. One that lies between two windows gets the last place, where a
 * missing value finds it. Where a stream keeps frames, all of this holds for the samples of one frame. */
SPINNEY_APART_ unsigned spinney_make_room_(spinney_state_ *state, int16_t *samples, const spinney_model_ *m) {
    unsigned length = SPINNEY_OF_(m, intake), hop = SPINNEY_OF_(m, intake_hop), channel;
    if (hop <= length || state->filled > 0) {
        state->filled = (int32_t)length - (int32_t)hop;
        if (SPINNEY_OF_(m, carried)) state->measured = (uint16_t)(state->measured << 1);
        for (channel = 0; hop < length && channel < SPINNEY_OF_(m, width); channel++) spinney_move_down_(samples + channel * length, length - hop, hop);
    }
    return hop > length && state->filled < 0 ? length - 1 : (unsigned)state->filled;
}

/* Copies one channel out of a block of counts. In a function of its own, the loop has its values in registers. */
SPINNEY_APART_ void spinney_gather_(const int16_t *values, size_t width, int16_t *place, const int16_t *end) {
    do *place++ = *values, values += width;
    while (place != end);
}

/* Takes one to `most` samples, and gives how many. A missing value repeats the one before. */
SPINNEY_INLINE_ unsigned spinney_take_samples_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, const void *values, size_t most, int floats) {
    unsigned length = SPINNEY_OF_(m, intake), width = SPINNEY_OF_(m, width), start = (unsigned)state->filled, taken, channel = 0;
    int32_t filled;
    int16_t *first;
    if ((uint32_t)state->filled >= length) start = spinney_make_room_(state, samples, m);
    taken = most == 1 || most < length - start ? (unsigned)most : length - start;
    filled = state->filled;
    state->filled = filled + (int32_t)taken;
    first = samples + start;
#define SPINNEY_PREVIOUS_(place) (place != first || filled > 0 ? -1 : (int)(length - 1 - start))
    if (floats && SPINNEY_HAS_PLAIN_SCALES_(m)) {
        const float *sample = (const float *)values;
        int16_t *place = first;
        do spinney_convert_(m, sample, place, SPINNEY_PREVIOUS_(place)), sample += width;
        while (++place != first + taken);
        return taken;
    }
    if (!floats && most > 1 && !SPINNEY_WIDE_(m, rule_words)) {
        for (; channel < width; channel++, first += length) spinney_gather_((const int16_t *)values + channel, width, first, first + taken);
        return taken;
    }
    for (;; first += length) {
        uint32_t word = floats && channel < SPINNEY_OF_(m, scaled_channels) ? spinney_u32_(SPINNEY_AT_(m, scales) + 4 * channel) : 32768;
        int32_t exponent = floats ? (int8_t)spinney_u8_(SPINNEY_AT_(m, exponents) + channel) : 0;
        const char *sample = (const char *)values;
        int16_t *place = first;
        do {
            uint32_t value = 0;
            if (SPINNEY_WIDE_(m, rule_words) ? spinney_by_rules_(m, sample, floats, channel, &value) : spinney_present_(sample, floats, channel, &value)) {
                *place = floats ? spinney_count_(value, exponent, word) : (int16_t)value;
            } else {
                *place = place[SPINNEY_PREVIOUS_(place)];
            }
            sample += width << (1 + floats);
        } while (++place != first + taken);
        if (++channel == width) return taken;
    }
}

/* The quick way for most samples, which gives 0. The window has room for this one and is not complete with it, and it
 * needs at most a shift. */
SPINNEY_INLINE_ int spinney_copy_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, const void *sample, size_t width, int floats) {
    unsigned length = SPINNEY_OF_(m, intake);
    int32_t filled = state->filled++;
    samples += filled;
    if (floats) return spinney_convert_(m, sample, samples, filled ? -1 : (int32_t)length - 1);
#define SPINNEY_COPY_(at) *(uint16_t *)samples = ((const uint16_t *)sample)[at]; if (width == at + 1 || at + 1 == SPINNEY_QUICK_CHANNELS_) return 0; samples += length;
    SPINNEY_COPY_(0) SPINNEY_COPY_(1) SPINNEY_COPY_(2) SPINNEY_COPY_(3) SPINNEY_COPY_(4) SPINNEY_COPY_(5) SPINNEY_COPY_(6) SPINNEY_COPY_(7) SPINNEY_COPY_(8)
    return 0;
}

/* Whether the samples that were just taken complete a window. Those that complete a frame make it. */
SPINNEY_INLINE_ int spinney_completes_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples) {
    return state->filled == (int32_t)SPINNEY_OF_(m, intake) && (!SPINNEY_OF_(m, frame_kind) || spinney_add_frames_(state, samples, m));
}

/* Takes one sample, and says whether that completes a window. */
SPINNEY_INLINE_ int spinney_push_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, const void *sample, int floats) {
    spinney_take_samples_(m, state, samples, sample, 1, floats);
    return spinney_completes_(m, state, samples);
}

/* Takes samples until none of the `count` are left or one completes a window. It says whether one did, and gives
 * the first value that is left. */
SPINNEY_INLINE_ const void *spinney_push_block_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, const void *values, size_t *count, int floats, int *is_complete) {
    for (*is_complete = 0; *count && !*is_complete; *is_complete = spinney_completes_(m, state, samples)) {
        unsigned taken = spinney_take_samples_(m, state, samples, values, *count, floats);
        values = (const char *)values + ((size_t)taken * SPINNEY_OF_(m, width) << (1 + floats));
        *count -= taken;
    }
    return values;
}

static inline void spinney_reset_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples, int16_t *votes) {
    unsigned i;
    for (i = 1; i <= SPINNEY_OF_(m, width); i++) samples[i * SPINNEY_OF_(m, intake) - 1] = 0;
    for (i = 0; i < SPINNEY_OF_(m, vote); i++) ((volatile int16_t *)votes)[i] = 0;
    state->filled = state->framed = 0;
    state->measured = state->gesture = state->run = state->pause = state->still = 0;
}

/* The votes are class indices plus one, latest first. Of those that tie, the latest wins. */
SPINNEY_APART_ int32_t spinney_vote_(int16_t *votes, int32_t winner, const spinney_model_ *m) {
    unsigned i, j, count, most = 0, size = SPINNEY_OF_(m, vote);
    int16_t newer = (int16_t)(winner + 1), older;
    for (i = 0; i < size; i++) older = votes[i], votes[i] = newer, newer = older;
    for (i = 0; i < size && votes[i]; i++) {
        for (j = count = 0; j < size; j++) count += votes[j] == votes[i];
        if (count > most) most = count, winner = votes[i] - 1;
    }
    return winner;
}

/* The rules of events: equal decisions for an event, hops of pause, still hops in a window, eight words with a
 * bit for each class that means that nothing happened, and the range under which each channel is still. */
SPINNEY_INLINE_ uint32_t spinney_event_rule_(const spinney_model_ *m, uint32_t index) {
    return index < SPINNEY_WIDE_(m, event_words) ? spinney_u32_(SPINNEY_AT_(m, events) + 4 * index) : 0;
}

/* Looks at the last hop, and says whether the whole window has been still. */
SPINNEY_APART_ int spinney_is_still_(const spinney_model_ *m, spinney_state_ *state, int16_t *samples) {
    unsigned length = SPINNEY_OF_(m, length), count = SPINNEY_OF_(m, hop) < length ? SPINNEY_OF_(m, hop) + 1 : length, channel;
    if (state->still < 65535) state->still++;
    for (channel = 0; state->still && channel < SPINNEY_OF_(m, width); channel++) {
        const int16_t *x = spinney_tracks_(m, samples) + (channel + 1) * length - count;
        int32_t both = (int32_t)(uint32_t)spinney_survey_(x, count, *x);
        if ((uint32_t)((both >> 16) - (int16_t)both) >= spinney_event_rule_(m, 11 + channel)) state->still = 0;
    }
    return state->still >= spinney_event_rule_(m, 2);
}

/* Takes a hop's class, or -1 if it was not worked out, and says whether that is an event. */
SPINNEY_APART_ int spinney_is_event_(const spinney_model_ *m, spinney_state_ *state, int32_t class_index) {
    int is_paused = state->pause > 0;
    if (is_paused) state->pause--;
    if (class_index < 0 || spinney_event_rule_(m, 3 + (uint32_t)class_index / 32) >> class_index % 32 & 1) {
        state->run = 0;
        return 0;
    }
    if (state->gesture != class_index) state->run = 0;
    if (state->run < 65535) state->run++;
    state->gesture = (uint16_t)class_index;
    /* A run that goes on is the same gesture. */
    if (is_paused || state->run != spinney_event_rule_(m, 0)) return 0;
    state->pause = (uint16_t)spinney_event_rule_(m, 1);
    return 1;
}
