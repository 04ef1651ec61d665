/* The energy near one frequency: one bin of a Fourier transform, averaged over segments. */

/* A segment's sums under the cosine and the sine, in the low and the high half. `step` is the cycles in 256 samples. */
SPINNEY_LOOP_ uint64_t spinney_band_sums_(SPINNEY_READ_ const int16_t *x, SPINNEY_READ_ unsigned half, SPINNEY_READ_ unsigned step, SPINNEY_READ_ spinney_at_ sines) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_BAND_SUMS_);
#else
    /* Half a segment later the wave is the same, or its negative, so two samples share their multiplications. */
    const int16_t *middle = x + half, *later = middle;
    int32_t sign = half * step & 128 ? -1 : 1, real = 0, imaginary = 0;
    unsigned phase = 0;
    do {
        int32_t both = *x + sign * *later++;
        real += both * (int8_t)spinney_u8_(sines + phase + 64);
        imaginary += both * (int8_t)spinney_u8_(sines + phase);
        phase = (phase + step) & 255;
    } while (++x != middle);
    return (uint64_t)(uint32_t)imaginary << 32 | (uint32_t)real;
#endif
}

/* The power of each segment, added up. The setting's low byte is the step, and a segment has 2 to the power of its high byte. */
SPINNEY_APART_ uint64_t spinney_band_power_(const int16_t *x, unsigned count, int setting) {
    const int16_t *end = x + count;
    unsigned size = 1u << (setting >> 8);
    uint64_t power = 0;
    do {
        uint64_t both = spinney_band_sums_(x, size / 2, (unsigned)setting & 255, SPINNEY_START_(spinney_sines_));
        power += spinney_square_((int32_t)(uint32_t)both / 8) + spinney_square_((int32_t)(uint32_t)(both >> 32) / 8);
    } while ((x += size) != end);
    return power;
}
