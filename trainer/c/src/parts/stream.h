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

/* Takes one sample, and says whether that completes a window. A missing value repeats the one before. */
SPINNEY_INLINE_ int spinney_push_(const spinney_model_ *m, spinney_state_ *state, int16_t *rings, const void *sample, int floats) {
    unsigned length = SPINNEY_OF_(m, length), previous = state->latest, latest = previous + 1 == length ? 0 : previous + 1, channel;
    int16_t *place = rings + latest;
    for (channel = 0;; place += length) {
        uint32_t value = 0, word = channel < SPINNEY_OF_(m, scaled_channels) ? spinney_u32_(SPINNEY_AT_(m, scales) + 4 * channel) : 32768;
        if (!(SPINNEY_WIDE_(m, rule_words) ? spinney_by_rules_(m, sample, floats, channel, &value) : spinney_present_(sample, floats, channel, &value))) {
            *place = rings[channel * length + previous];
        } else {
            *place = floats ? spinney_count_(value, (int8_t)spinney_u8_(SPINNEY_AT_(m, exponents) + channel), word) : (int16_t)value;
        }
        if (++channel == SPINNEY_OF_(m, width)) break;
    }
    state->latest = (uint16_t)latest;
    if (++state->filled < (int32_t)length) return 0;
    state->filled -= (int32_t)SPINNEY_OF_(m, hop);
    return 1;
}

static inline void spinney_reset_(const spinney_model_ *m, spinney_state_ *state, int16_t *rings, int16_t *votes) {
    unsigned i;
    for (i = 0; i < SPINNEY_OF_(m, width); i++) rings[i * SPINNEY_OF_(m, length)] = 0;
    for (i = 0; i < SPINNEY_OF_(m, vote); i++) ((volatile int16_t *)votes)[i] = 0;
    state->filled = 0;
    state->latest = state->gesture = state->run = state->pause = state->still = 0;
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
SPINNEY_APART_ int spinney_is_still_(const spinney_model_ *m, spinney_state_ *state, const int16_t *ring) {
    unsigned length = SPINNEY_OF_(m, length), steps = SPINNEY_OF_(m, hop) < length ? SPINNEY_OF_(m, hop) : length - 1, channel, left;
    if (state->still < 65535) state->still++;
    for (channel = 0; state->still && channel < SPINNEY_OF_(m, width); channel++) {
        const int16_t *first = ring + channel * length, *x = first + state->latest;
        int32_t least = *x, greatest = *x;
        for (left = steps; left; left--) {
            if (x == first) x += length;
            if (*--x < least) least = *x;
            if (*x > greatest) greatest = *x;
        }
        if ((uint32_t)(greatest - least) >= spinney_event_rule_(m, 11 + channel)) state->still = 0;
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
