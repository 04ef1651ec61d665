/* Reading a row. With `floats` its values are the bits of floats, and without they are 16-bit numbers. */

/* The floor, as far as 16 bits go. That of -x is the complement of the floor of the float just under x. */
SPINNEY_INLINE_ int32_t spinney_whole_key_(uint32_t value, int floats) {
    uint32_t negative = value > 0x80000000u, size = (value - negative) << 1, exponent = size >> 24, whole;
    if (!floats) return (int32_t)value;
    whole = exponent < 127 ? 0 : exponent > 141 ? 32767 : (size << 7 | 0x80000000u) >> (158 - exponent);
    return (int32_t)(whole ^ (0 - negative));
}

/* The bits of the equal float, without floating point. */
SPINNEY_INLINE_ uint32_t spinney_as_float_(uint32_t value, int floats) {
    uint32_t sign = value & 0x80000000u, size = (sign ? 0 - value : value) << 8, exponent = 141;
    if (floats || value == 0) return value;
    if (size < 0x10000) size <<= 8, exponent -= 8;
    for (; size < 0x800000; size <<= 1) exponent--;
    return sign | (size + (exponent << 23));
}

/* The floor of the value times 2 to a power. From 2^23 on either way, it is only as large. */
SPINNEY_INLINE_ int32_t spinney_fixed_(uint32_t value, int floats, int32_t exponent) {
    int32_t size = (int32_t)value, shift = -exponent;
    if (floats) {
        size = value << 1 ? (int32_t)((value << 8 | 0x80000000u) >> 8) : 0;
        if (value >> 31) size = -size;
        shift += 150 - (int32_t)(value << 1 >> 24);
        if (shift < 0) return size;
    } else if (shift < 0) {
        if (exponent > 23) exponent = 23;
        if (exponent > 8) size = spinney_within_(size, -((int32_t)0x800000 >> exponent), (int32_t)0x800000 >> exponent);
        return (int32_t)((uint32_t)size << exponent);
    }
    return size >> (shift > 31 ? 31 : shift);
}

SPINNEY_INLINE_ int spinney_present_(const void *row, int floats, unsigned index, uint32_t *value) {
    *value = floats ? spinney_bits_((const float *)row + index) : (uint32_t)(int32_t)((const int16_t *)row)[index];
    return !floats || !spinney_is_nan_(*value);
}

SPINNEY_INLINE_ int spinney_has_bit_(spinney_at_ words, uint32_t count, uint32_t bit) {
    return bit / 32 < count && spinney_u8_(words + bit / 8) >> bit % 8 & 1;
}

/* The rules are the counts of sentinels and of sets, two words for each sentinel, a bit for each
 * value that they hold for, and two words for each set. */
SPINNEY_APART_ int spinney_by_rules_(const spinney_model_ *m, const void *row, int floats, unsigned index, uint32_t *value) {
    spinney_at_ rules = SPINNEY_AT_(m, rules), masks, key;
    uint32_t words = SPINNEY_WIDE_(m, rule_words), first_mask = 1 + 2 * spinney_u8_(rules), start = 0, count = 0;
    unsigned width = SPINNEY_OF_(m, width);
    int is_set = SPINNEY_OF_(m, sets) && index >= width;
    if (first_mask > words) return 0;
    masks = rules + 4 * first_mask;
    if (is_set) {
        uint32_t set = first_mask + (width + 31) / 32 + 2 * (uint32_t)(index - width);
        if (set + 2 > words) return 0;
        index = spinney_u16_(rules + 4 * set);
        count = spinney_u16_(rules + 4 * set + 2);
        start = spinney_u32_(rules + 4 * set + 4);
        if (start > words || count > words - start || index >= width) return 0;
    }
    if (!spinney_present_(row, floats, index, value)) return 0;
    if (spinney_has_bit_(masks, words - first_mask, index)) {
        uint32_t own = floats ? (uint32_t)spinney_order_(*value) : *value;
        for (key = rules + 4; key != masks; key += 8) {
            if (spinney_u32_(floats ? key : key + 4) == own) return 0;
        }
    }
    if (is_set) {
        int32_t code = spinney_whole_key_(*value, floats);
        if (floats && code < 0 && spinney_order_(*value) > -0x3f800000) code = 0;
        *value = spinney_has_bit_(rules + 4 * start, count, (uint16_t)code) ? (floats ? 0x3f800000u : 1u) : 0u;
    }
    return 1;
}

/* Writes one of the body's inputs, or gives 0 if it is missing. */
SPINNEY_INLINE_ int spinney_input_(const spinney_model_ *m, const void *row, int floats, unsigned index, uint32_t *value) {
    uint32_t by_rules = 0;
    int present;
    if (!SPINNEY_OF_(m, row_rules)) return spinney_present_(row, floats, index, value);
    present = spinney_by_rules_(m, row, floats, index, &by_rules);
    *value = by_rules;
    return present;
}
