/* The amplitude near one frequency: one bin of a Fourier transform, averaged over segments. */

/* `step` is the cycles in 256 samples, and a segment has 2 to the power of `bits` samples. It gives four fraction bits. */
SPINNEY_INLINE_ uint32_t spinney_amplitude_(const int16_t *x, const int16_t *ring, const int16_t *end, unsigned step, unsigned bits) {
    spinney_at_ sines = SPINNEY_START_(spinney_sines_);
    unsigned segments = (unsigned)(end - ring) >> bits, done, left;
    uint64_t power = 0;
    for (done = 0; done < segments; done++) {
        int32_t real = 0, imaginary = 0;
        unsigned phase = 0;
        for (left = 1u << bits; left; left--, phase += step, SPINNEY_NEXT_(x, ring, end)) {
            real += (int32_t)*x * (int8_t)spinney_u8_(sines + ((phase + 64) & 255));
            imaginary += (int32_t)*x * (int8_t)spinney_u8_(sines + (phase & 255));
        }
        power += spinney_square_(real / 8) + spinney_square_(imaginary / 8);
    }
    return spinney_root_(power * segments);
}
