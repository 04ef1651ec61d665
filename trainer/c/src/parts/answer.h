/* From scores to a class, a value or probabilities. */

SPINNEY_INLINE_ void spinney_start_scores_(const spinney_model_ *m, spinney_work_ *scores) {
    unsigned i;
    for (i = 0; i < SPINNEY_OF_(m, scores); i++) {
        uint32_t bias = spinney_u32_(SPINNEY_AT_(m, bias) + (SPINNEY_OF_(m, one_bias) ? 0 : 4 * i));
        /* Volatile, or this becomes a call of memcpy, which is larger. */
        if (SPINNEY_OF_(m, scores) > 2) ((volatile spinney_work_ *)scores)[i] = (int32_t)bias;
        else scores[i] = (int32_t)bias;
    }
}

/* A linear model's score holds the bits of a float. NaN gets the same bits on every core, or among classes is minus infinity. */
SPINNEY_INLINE_ int32_t spinney_score_(const spinney_model_ *m, float sum) {
    uint32_t bits = spinney_bits_(&sum);
    return (int32_t)(!spinney_is_nan_(bits) ? bits : SPINNEY_OF_(m, output) ? 0xff800000u : (uint32_t)SPINNEY_NO_VALUE_);
}

/* Callers hide the first `sum` too, or adding to a negative constant would become a subtraction. */
SPINNEY_INLINE_ float spinney_add_(float sum, float weight, float centred) {
    return spinney_rounded_(sum + spinney_rounded_(weight * centred));
}

/* As an addition, which gives the same bits. Soft float's subtraction would take 800 bytes more. */
SPINNEY_INLINE_ float spinney_centred_(float value, float mean) {
    return spinney_rounded_(value + spinney_rounded_(-mean));
}

/* The bits of the float that is nearest to a score other than 0. Soft float's own conversion is three times the size. */
SPINNEY_INLINE_ uint32_t spinney_float_bits_(int32_t score) {
#if defined(__SOFTFP__) || defined(__riscv) && !defined(__riscv_flen)
    uint32_t sign = (uint32_t)score & 0x80000000u, size = sign ? 0 - (uint32_t)score : (uint32_t)score, exponent = 157, shift;
    for (shift = 16; shift; shift >>= 1) {
        if (!(size >> (32 - shift))) size <<= shift, exponent -= shift;
    }
    /* The leading one adds to the exponent. A tie goes to the even neighbour. */
    return sign + (exponent << 23) + (size >> 8) + (((size & 255) + (size >> 8 & 1) + 127) >> 8);
#else
    float units = (float)score;
    return spinney_bits_(&units);
#endif
}

/* The number that a score stands for. Adding to the exponent's bits multiplies exactly. */
SPINNEY_INLINE_ float spinney_real_(const spinney_model_ *m, int32_t score) {
    if (SPINNEY_OF_(m, linear)) return spinney_float_((uint32_t)score);
    return spinney_float_(score ? spinney_float_bits_(score) + (SPINNEY_WIDE_(m, exponent) << 23) : 0);
}

static inline int32_t spinney_winner_(const spinney_model_ *m, const spinney_work_ *scores) {
    int32_t best = -2147483647 - 1;
    unsigned i, winner = 0;
    if (SPINNEY_OF_(m, output) == SPINNEY_SIGMOID_) return scores[0] > 0;
    for (i = 0; i < SPINNEY_OF_(m, scores); i++) {
        int32_t rank = SPINNEY_OF_(m, linear) ? spinney_order_((uint32_t)scores[i]) : scores[i];
        if (rank > best) {
            best = rank;
            winner = i;
        }
    }
    return (int32_t)winner;
}

/* e to the power of x, for x < 0, in the steps that give the host's bits. */
SPINNEY_APART_ float spinney_exp_(float x) {
    uint32_t size = spinney_bits_(&x) & 0x7fffffffu, halvings = size > 0x3eb17218u;
    float coarse, fine, rest, square, curve, sum;
    if (size <= 0x39000000u) return spinney_rounded_(1.0f + x);
    if (size > 0x42cff1b4u) return 0.0f;
    if (size > 0x3f851592u) halvings = (uint32_t)(int32_t)spinney_add_(0.5f, x, -1.442695f);
    /* ln 2 in two parts, of which the first multiplies exactly. */
    coarse = spinney_add_(x, (float)(int32_t)halvings, 0.69314575f);
    fine = spinney_rounded_((float)(int32_t)halvings * 1.4286068e-6f);
    rest = spinney_rounded_(coarse + fine);
    square = spinney_rounded_(rest * rest);
    curve = spinney_add_(rest, square, -spinney_add_(0.16666625f, square, -2.7667333e-3f));
    sum = spinney_rounded_(spinney_rounded_(rest * curve) / spinney_rounded_(2.0f - curve));
    sum = spinney_rounded_(1.0f + spinney_rounded_(spinney_rounded_(sum + fine) + coarse));
    /* In two steps, so that a subnormal result is rounded once. */
    sum = spinney_rounded_(sum * spinney_float_((127 - halvings / 2) << 23));
    return spinney_rounded_(sum * spinney_float_((127 - (halvings - halvings / 2)) << 23));
}

/* Writes the probability of each class that the scores stand for. */
static inline void spinney_share_out_(const spinney_model_ *m, const spinney_work_ *scores, int32_t winner, float *probabilities) {
    int sigmoid = SPINNEY_OF_(m, output) == SPINNEY_SIGMOID_;
    unsigned i, classes = sigmoid ? 2 : SPINNEY_OF_(m, scores);
    float total = 0.0f, top = spinney_real_(m, !sigmoid ? scores[winner] : winner ? scores[0] : 0);
    int32_t top_order = spinney_order_(spinney_bits_(&top));
    for (i = 0; i < classes; i++) {
        int32_t score = !sigmoid ? scores[i] : i ? scores[0] : 0;
        float mass = spinney_real_(m, score);
        if (SPINNEY_OF_(m, output) == SPINNEY_SHARE_ && top_order > 0) mass = (float)(score < 0 ? 0 : score);
        else if (spinney_order_(spinney_bits_(&mass)) >= top_order) mass = 1.0f;
        else mass = spinney_exp_(spinney_rounded_(mass - top));
        probabilities[i] = mass;
        total = spinney_rounded_(total + mass);
    }
    for (i = 0; i < classes; i++) probabilities[i] = spinney_rounded_(probabilities[i] / spinney_rounded_(total));
}

/* Whether it has the host's bits, or is the zero that a flushing FPU gives where the host rounded a subnormal. */
SPINNEY_INLINE_ int spinney_is_same_probability_(const float *own, uint32_t host) {
    return spinney_bits_(own) == host || (!spinney_bits_(own) && host <= 0x800000u);
}
