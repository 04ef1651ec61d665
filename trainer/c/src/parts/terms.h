/* A linear model. Each term is its feature, its category's code plus one, its mean, and a weight for each score. */

SPINNEY_INLINE_ void spinney_terms_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    spinney_at_ term = SPINNEY_AT_(m, arrays);
    uint32_t left, value;
    unsigned i;
    for (left = SPINNEY_WIDE_(m, members); left; left--, term += 8 + 4 * SPINNEY_OF_(m, scores)) {
        uint32_t category = SPINNEY_OF_(m, categories) ? spinney_u16_(term + 2) : 0;
        float x;
        if (!spinney_input_(m, row, floats, spinney_u16_(term), &value)) continue;
        x = floats ? spinney_float_(value) : (float)(int32_t)value;
        if (category) {
            float code = (float)((int32_t)category - 1);
            x = spinney_order_(spinney_bits_(&x)) == (int32_t)spinney_bits_(&code) ? 1.0f : 0.0f;
        }
        x = spinney_centred_(x, spinney_float_(spinney_u32_(term + 4)));
        for (i = 0; i < SPINNEY_OF_(m, scores); i++) {
            uint32_t weight = spinney_u32_(term + 8 + 4 * i);
            /* Zero times an infinite feature would be NaN. */
            if (weight << 1) {
                float sum = spinney_add_(spinney_rounded_(spinney_float_((uint32_t)scores[i])), spinney_float_(weight), x);
                scores[i] = (int32_t)spinney_bits_(&sum);
            }
        }
    }
    for (i = 0; i < SPINNEY_OF_(m, scores); i++) scores[i] = spinney_score_(m, spinney_float_((uint32_t)scores[i]));
}
