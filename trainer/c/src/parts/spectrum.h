/* The power spectrum from an FFT in 16 bits, over segments with a Hann taper. */

/* The phase is in 256ths of a turn. */
SPINNEY_APART_ int32_t spinney_sine_(unsigned phase) {
    unsigned step = phase & 127;
    int32_t size = (int32_t)spinney_u16_(SPINNEY_START_(spinney_quarter_) + 2 * (step > 64 ? 128 - step : step));
    return phase & 128 ? -size : size;
}

/* A complex number is a word, with its real part in the low half. */
SPINNEY_INLINE_ int32_t spinney_complex_(int32_t real, int32_t imaginary) {
    return (int32_t)((uint32_t)imaginary << 16 | (uint16_t)real);
}

SPINNEY_APART_ void spinney_butterflies_(spinney_work_ *even, unsigned count, unsigned span, unsigned phase) {
    int32_t cosine = spinney_sine_(phase + 64), sine = spinney_sine_(phase);
    for (;; even += 2 * span) {
        int32_t c = (int16_t)even[span], d = even[span] >> 16, a, b;
        int32_t real = (c * cosine + d * sine) >> 14, imaginary = (d * cosine - c * sine) >> 14;
        a = (int16_t)*even, b = *even >> 16;
        *even = spinney_complex_((a + real) >> 1, (b + imaginary) >> 1);
        even[span] = spinney_complex_((a - real) >> 1, (b - imaginary) >> 1);
        if (!--count) return;
    }
}

/* Leaves the running total of the power, from bin 0 up, after the first 2^bits words of `work`. */
SPINNEY_INLINE_ void spinney_spectrum_(const spinney_model_ *m, const int16_t *x, const int16_t *ring, int32_t mean, uint32_t swing, unsigned bits, spinney_work_ *work) {
    unsigned length = SPINNEY_OF_(m, length), size = 1u << bits, taken = size < length ? size : length;
    unsigned segments = length > size ? length >> bits : 1, top = spinney_top_bit_(segments), drop = top > 3 ? top - 3 : 0;
    unsigned segment, time, place, bit, span, count;
    int32_t lift = (int32_t)1 << (15 - spinney_top_bit_(swing));
    uint32_t taper_step = 65536u / taken, total;
    for (segment = 0; segment < segments; segment++) {
        for (time = place = 0; time < size; time++, place |= bit) {
            int32_t sample = 0;
            if (time < taken) {
                sample = ((*x - mean) * lift >> 2) * (16384 - spinney_sine_((unsigned)(time * taper_step >> 8) + 64)) >> 15;
                SPINNEY_NEXT_(x, ring, ring + length);
            }
            work[place] = (uint16_t)sample;
            /* Counts up with the bits in reverse. */
            for (bit = size >> 1; place & bit; bit >>= 1) place ^= bit;
        }
        for (span = 1, count = size / 2; count; span *= 2, count /= 2) {
            for (place = 0; place < span; place++) spinney_butterflies_(work + place, count, span, place * count << (8 - bits));
        }
        for (place = 0, total = 0; place <= size / 2; place++) {
            int32_t real = (int16_t)work[place], imaginary = work[place] >> 16;
            total += (uint32_t)(real * real + imaginary * imaginary) >> drop;
            work[size + place] = (int32_t)(segment ? (uint32_t)work[size + place] + total : total);
        }
    }
}
