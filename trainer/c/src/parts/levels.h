/* From a row to the levels that networks and familiar regions compute with. */

/* `scale` is an exponent under an offset. A source is an input under a bit for "never missing" and one for a category. */
SPINNEY_INLINE_ uint32_t spinney_level_(const spinney_model_ *m, const void *row, int floats, uint32_t scale, unsigned source, uint32_t top) {
    uint32_t value;
    int32_t level;
    if (!spinney_input_(m, row, floats, source & SPINNEY_INPUT_, &value)) return source & SPINNEY_NEVER_MISSING_ ? top : source & SPINNEY_CATEGORY_ ? 0 : top / 2 + 1;
    level = spinney_fixed_(value, floats, (int8_t)scale) - ((int32_t)scale >> 8);
    return source & SPINNEY_CATEGORY_ ? (level ? 0 : SPINNEY_CATEGORY_LEVEL_) : spinney_up_to_(level, top);
}
