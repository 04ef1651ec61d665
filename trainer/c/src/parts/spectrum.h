/* The power spectrum from an FFT in 16 bits, over segments with a Hann taper. Every stage halves, so that no value grows.
 * The first two are done with the taper, and of the last only the half with the lower bins is needed. */

/* One channel's transform. The assembly knows the order of the fields. */
typedef struct {
    spinney_work_ *work;
    spinney_at_ turns;
    unsigned bits; /* A segment has 2 to the power of this many points. */
    unsigned lift; /* the shift that brings the furthest sample from the mean up to 16 bits */
    int32_t mean;
} spinney_transform_;

/* A complex number is a word, whose low half is its real part and this. A core with no instructions for halves can then
 * add and halve both parts at once, since no real part borrows from an imaginary one. */
#ifdef SPINNEY_DSP_
#define SPINNEY_RAISED_ 0
#else
#define SPINNEY_RAISED_ 16384
#endif

SPINNEY_INLINE_ int32_t spinney_real_part_(int32_t word) {
    return (int32_t)(int16_t)word - SPINNEY_RAISED_;
}

SPINNEY_INLINE_ int32_t spinney_complex_(int32_t real, int32_t imaginary) {
    return (int32_t)((uint32_t)imaginary << 16 | (uint16_t)(real + SPINNEY_RAISED_));
}

/* A sample under the taper, at a phase in 256ths of a turn. */
SPINNEY_INLINE_ int32_t spinney_tapered_(const spinney_transform_ *t, int32_t sample, unsigned phase) {
    int32_t cosine = spinney_i16_(t->turns + 4 * (phase % 128));
    return ((int32_t)((uint32_t)(sample - t->mean) << t->lift) >> 2) * (16384 + (phase & 128 ? cosine : -cosine)) >> 15;
}

/* A point of a segment of so many samples, whose phase goes on by `step` in 65,536ths of a turn. */
SPINNEY_INLINE_ int32_t spinney_point_(const spinney_transform_ *t, const int16_t *x, unsigned count, unsigned step, unsigned time) {
    return time < count ? spinney_tapered_(t, x[time], time * step >> 8) : 0;
}

/* Writes the first two stages, in the order of the bits in reverse. The taper is stretched over the samples, and zeros follow. */
SPINNEY_APART_ void spinney_open_short_(const spinney_transform_ *from, const int16_t *x, unsigned count) {
    const spinney_transform_ t = {from->work, from->turns, from->bits, from->lift, from->mean};
    spinney_at_ order = t.turns + 512;
    spinney_work_ *place = t.work;
    unsigned quarter = 1u << t.bits >> 2, step = (unsigned)(65536ul / count);
    do {
        unsigned time = spinney_u8_(order++) * quarter / 64;
        int32_t a, b = spinney_point_(&t, x, count, step, time + 2 * quarter), c, d;
        a = (spinney_point_(&t, x, count, step, time) + b) >> 1, b = (a - b) >> 1;
        d = spinney_point_(&t, x, count, step, time + 3 * quarter);
        c = (spinney_point_(&t, x, count, step, time + quarter) + d) >> 1, d = c - d;
        place[0] = spinney_complex_((a + c) >> 1, 0);
        place[1] = spinney_complex_(b, -d >> 1);
        place[2] = spinney_complex_((a - c) >> 1, 0);
        place[3] = spinney_complex_(b, d >> 1);
    } while ((place += 4) != t.work + 4 * quarter);
}

/* Opens a whole segment. */
SPINNEY_LOOP_ void spinney_open_segment_(SPINNEY_READ_ const spinney_transform_ *t, SPINNEY_READ_ const int16_t *x) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_OPEN_SEGMENT_);
#else
    spinney_open_short_(t, x, 1u << t->bits);
#endif
}

/* A complex number, turned back by the angle whose cosine and sine are these. */
#define SPINNEY_TURNED_REAL_(word) ((spinney_real_part_(word) * cosine + ((word) >> 16) * sine) >> 14)
#define SPINNEY_TURNED_IMAGINARY_(word) ((((word) >> 16) * cosine - spinney_real_part_(word) * sine) >> 14)

/* Does this stage, which is not the last, and perhaps the next too. Gives the stage to go on with. */
SPINNEY_LOOP_ unsigned spinney_butterflies_(SPINNEY_READ_ const spinney_transform_ *t, SPINNEY_READ_ unsigned stage) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_BUTTERFLIES_);
#else
    spinney_work_ *work = t->work;
    spinney_at_ turn = t->turns;
    unsigned span = 1u << stage, last = (1u << t->bits) - 2 * span, first;
    for (first = 0; first < span; first++, turn += 512u >> stage) {
        int32_t cosine = spinney_i16_(turn), sine = spinney_i16_(turn + 2);
        spinney_work_ *even = work + first, *end = even + last;
        for (;; even += 2 * span) {
            int32_t word = even[span], odd = SPINNEY_TURNED_IMAGINARY_(word) * 65536 + SPINNEY_TURNED_REAL_(word);
            *even = (*even + odd + SPINNEY_RAISED_) >> 1 & ~(int32_t)0x8000;
            even[span] = *even - odd;
            if (even == end) break;
        }
    }
    return stage + 1;
#endif
}

/* Does the last stage for the bins under the highest, and leaves the running total of their power in their places. */
SPINNEY_LOOP_ void spinney_close_segment_(SPINNEY_READ_ const spinney_transform_ *t) {
#ifdef SPINNEY_THUMB_
    SPINNEY_ASSEMBLE_(SPINNEY_CLOSE_SEGMENT_);
#else
    unsigned half = 1u << t->bits >> 1, step = 1024u >> t->bits;
    spinney_work_ *even = t->work, *end = even + half;
    spinney_at_ turn = t->turns;
    int32_t total = 0;
    do {
        int32_t cosine = spinney_i16_(turn), sine = spinney_i16_(turn + 2), word = even[half];
        int32_t real = (spinney_real_part_(*even) + SPINNEY_TURNED_REAL_(word)) >> 1;
        int32_t imaginary = ((*even >> 16) + SPINNEY_TURNED_IMAGINARY_(word)) >> 1;
        *even = total += real * real + imaginary * imaginary;
        turn += step;
    } while (++even != end);
#endif
}

/* Does the other stages, and leaves the running total of the power, from bin 0 up, at the start of the work. */
SPINNEY_APART_ void spinney_finish_segment_(const spinney_transform_ *t, const spinney_model_ *m) {
    spinney_work_ *work = t->work;
    unsigned half = 1u << t->bits >> 1, stage = 2;
    int32_t first, highest;
    while (stage + 1 < t->bits) stage = spinney_butterflies_(t, stage);
    first = spinney_real_part_(work[0]), highest = spinney_real_part_(work[half]);
    if (SPINNEY_HAS_CASE_(TINY_SEGMENT) && t->bits == 2) {
        /* Opening it has done both of its stages. */
        int32_t real = spinney_real_part_(work[1]), imaginary = work[1] >> 16;
        work[0] = first * first;
        work[1] = work[0] + real * real + imaginary * imaginary;
    } else {
        highest = (first - highest) >> 1;
        spinney_close_segment_(t);
    }
    work[half] = work[half - 1] + highest * highest;
}

/* The running totals of the power of the latest whole segments, or of one that is filled up with zeros. */
SPINNEY_INLINE_ const spinney_work_ *spinney_power_(const spinney_model_ *m, const spinney_transform_ *t, const int16_t *samples) {
    unsigned length = SPINNEY_OF_(m, length), size = 1u << t->bits, segments = length >> t->bits, drop, bin;
    const int16_t *first = samples + (length & (size - 1)), *x = first;
    spinney_work_ *totals = t->work + size;
    if (!SPINNEY_HAS_CASE_(WHOLE_SEGMENT) || (SPINNEY_HAS_CASE_(SHORT_SEGMENT) && !segments)) spinney_open_short_(t, samples, length);
    else spinney_open_segment_(t, x);
    spinney_finish_segment_(t, m);
    if (!SPINNEY_HAS_CASE_(SEVERAL_SEGMENTS) || segments < 2) return t->work;
    /* Each segment's power is under 2^27, so more than sixteen need halving. */
    drop = spinney_top_bit_(segments | 8) - 3;
    for (;;) {
        uint32_t before = 0, total = 0;
        for (bin = 0; bin <= size / 2; bin++) {
            uint32_t own = (uint32_t)t->work[bin];
            total += (own - before) >> drop, before = own;
            totals[bin] = (int32_t)(x == first ? total : (uint32_t)totals[bin] + total);
        }
        if ((x += size) == samples + length) return totals;
        spinney_open_segment_(t, x);
        spinney_finish_segment_(t, m);
    }
}
