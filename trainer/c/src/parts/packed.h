/* Bit-packed trees. The stream holds a table of cuts, perhaps one of vectors, and then the trees. */

SPINNEY_APART_ uint32_t spinney_field_(const spinney_model_ *m, uint32_t at, unsigned width) {
    spinney_at_ byte = SPINNEY_AT_(m, arrays);
#ifdef SPINNEY_LIBRARY_
    /* Bits past the end are zeros. */
    uint32_t index = at / 32, words = SPINNEY_WIDE_(m, words), bits = index < words ? spinney_u32_(byte + 4 * index) >> at % 32 : 0;
    if (index + 1 < words) bits |= spinney_u32_(byte + 4 * index + 4) << 1 << (31 - at % 32);
#else
    uint32_t bits;
    byte += at / 8;
    bits = spinney_u8_(byte) | spinney_u8_(byte + 1) << 8 | (uint32_t)spinney_u8_(byte + 2) << 16;
    bits = (bits | (uint32_t)spinney_u8_(byte + 3) << 24) >> at % 8;
    if (SPINNEY_OF_(m, widest) <= 25) return bits & ~(0xffffffffu << width);
    bits |= (uint32_t)spinney_u8_(byte + 4) << 24 << (8 - at % 8);
#endif
    return width < 32 ? bits & ~(0xffffffffu << width) : bits;
}

/* Whether a split sends the row right. */
SPINNEY_INLINE_ uint32_t spinney_goes_right_(const spinney_model_ *m, const void *row, int floats, uint32_t split) {
    unsigned feature_bits = SPINNEY_OF_(m, feature_bits), cut_bits = feature_bits + SPINNEY_OF_(m, threshold_bits);
    uint32_t at = (split >> 1) * cut_bits, feature, step, value;
    int32_t threshold;
    if (cut_bits <= 25) {
        step = spinney_field_(m, at, cut_bits);
        feature = step & ~(0xffffffffu << feature_bits);
        step >>= feature_bits;
    } else {
        feature = spinney_field_(m, at, feature_bits);
        step = spinney_field_(m, at + feature_bits, SPINNEY_OF_(m, threshold_bits));
    }
    threshold = (int32_t)((step << SPINNEY_OF_(m, threshold_shift) % 32) + SPINNEY_WIDE_(m, threshold_base));
    if (!spinney_input_(m, row, floats, (unsigned)feature, &value)) return ~split & 1;
    if (!SPINNEY_OF_(m, float_keys)) return spinney_whole_key_(value, floats) >= threshold;
    value = spinney_as_float_(value, floats);
    return (SPINNEY_OF_(m, positive_keys) ? (int32_t)value : spinney_order_(value)) >= threshold;
}

SPINNEY_INLINE_ void spinney_packed_(const spinney_model_ *m, const void *row, int floats, spinney_work_ *scores) {
    unsigned count_bits = SPINNEY_OF_(m, count_bits), weight_bits = SPINNEY_OF_(m, weight_bits), score_bits = SPINNEY_OF_(m, score_bits);
    unsigned split_bits = SPINNEY_OF_(m, split_bits), number_bits = SPINNEY_OF_(m, number_bits), leaf_bits = SPINNEY_OF_(m, leaf_bits);
    uint32_t tree, end;
    for (tree = SPINNEY_WIDE_(m, trees_at); tree != SPINNEY_WIDE_(m, trees_end); tree = end) {
        /* After its head, a tree has two bits for each split, which say which children are splits
         * too, then its splits and then its leaves, all level by level. */
        uint32_t splits = SPINNEY_WIDE_(m, one_size) ? SPINNEY_WIDE_(m, one_size) : spinney_field_(m, tree, count_bits);
        uint32_t shape = tree + count_bits + weight_bits + score_bits, first_split = shape + 2 * splits;
        uint32_t split = 0, child = 0, counted = 0, is_split, leaf, weight, score;
        if (SPINNEY_OF_(m, all_split) || splits) do {
            child = 2 * split + spinney_goes_right_(m, row, floats, spinney_field_(m, first_split + split * split_bits, split_bits));
            /* The child's place among the splits is the number of set bits up to its own. */
            for (; SPINNEY_OF_(m, large_trees) && counted + 8 <= child; counted += 8) {
                for (is_split = spinney_field_(m, shape + counted, 8); is_split; is_split &= is_split - 1) split++;
            }
            do split += is_split = spinney_field_(m, shape + counted++, 1);
            while (counted <= child);
        } while (is_split);
        leaf = first_split + splits * split_bits;
        end = leaf + (splits + 1) * leaf_bits;
        leaf += (child - split) * leaf_bits;
        if (SPINNEY_OF_(m, indexed)) {
            leaf = SPINNEY_WIDE_(m, vectors_at) + spinney_field_(m, leaf, leaf_bits & 255) * SPINNEY_OF_(m, scores) * number_bits;
        }
        weight = SPINNEY_OF_(m, one_weight) ? SPINNEY_OF_(m, one_weight) : spinney_field_(m, tree + count_bits, weight_bits);
        score = score_bits ? spinney_field_(m, shape - score_bits, score_bits) : 0;
        do {
            uint32_t number = spinney_field_(m, leaf, number_bits) + SPINNEY_WIDE_(m, leaf_base);
            if (SPINNEY_OF_(m, votes)) spinney_add_to_(scores + number, weight);
            else spinney_add_to_(scores + score, weight * number);
            leaf += number_bits;
        } while (SPINNEY_OF_(m, vectors) && ++score < SPINNEY_OF_(m, scores));
    }
}
