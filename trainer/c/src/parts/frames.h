/* Frames: a few numbers for each channel that stand for a short stretch of samples. Each number goes to a track, and the
 * tracks take the place of the channels for whatever measures the window. */

/* The first track. Without frames it is the first channel. */
SPINNEY_INLINE_ int16_t *spinney_tracks_(const spinney_model_ *m, int16_t *samples) {
    return SPINNEY_OF_(m, frame_kind) ? samples + SPINNEY_OF_(m, width) * SPINNEY_OF_(m, intake) : samples;
}

/* Writes one frame's number to each track. `first` is its first sample of the first channel. */
SPINNEY_APART_ void spinney_make_frame_(const int16_t *first, int16_t *place, const spinney_model_ *m) {
    unsigned size = SPINNEY_OF_(m, frame), tracks = SPINNEY_OF_(m, width) * SPINNEY_OF_(m, length);
    /* Multiplying by this spares a division for each channel. No product passes 2^31. */
    int32_t share = (int32_t)(0x10000ul / size);
    const int16_t *end = place + tracks;
    do {
        const int16_t *x = first + size - 1;
        int32_t last = *x, sum = last;
        uint32_t travel = 0;
        do {
            int32_t sample = *--x;
            travel += (uint32_t)(sample < last ? last - sample : sample - last);
            sum += last = sample;
        } while (x != first);
        *place = (int16_t)((sum * share + 0x8000l) >> 16);
        /* Each step counts as half a count longer, so that a still channel has a logarithm too. */
        if (SPINNEY_OF_(m, frame_kind) == SPINNEY_MOTION_) place[tracks] = (int16_t)SPINNEY_LOG_IN_A_LOOP_(2 * travel + size - 1);
        first += SPINNEY_OF_(m, intake);
    } while ((place += SPINNEY_OF_(m, length)) != end);
}

/* Makes frames of the samples that were taken in, and says whether those complete a window. */
SPINNEY_APART_ int spinney_add_frames_(spinney_state_ *state, int16_t *samples, const spinney_model_ *m) {
    unsigned size = SPINNEY_OF_(m, frame), count = SPINNEY_OF_(m, length), advance = SPINNEY_OF_(m, hop), at;
    int16_t *tracks = spinney_tracks_(m, samples);
    int framed = state->framed;
    if (SPINNEY_OF_(m, intake) != size) {
        samples += SPINNEY_OF_(m, intake) - size * count;
        for (at = 0; at < count; at++) spinney_make_frame_(samples + at * size, tracks + at, m);
        return 1;
    }
    if (framed == (int)count) {
        framed -= (int)advance;
        for (at = 0; advance < count && at < SPINNEY_OF_(m, tracks); at++) spinney_move_down_(tracks + at * count, count - advance, advance);
    }
    state->framed = (int16_t)(framed + 1);
    if (framed >= 0) spinney_make_frame_(samples, tracks + framed, m);
    return framed + 1 == (int)count;
}
