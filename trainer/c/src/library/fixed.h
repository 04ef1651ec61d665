/* Trees of fixed-width nodes in preorder. A header has these as branches, so only the library walks them.
 * A node is a threshold, a head of 16 bits, and a link or leaves. Nothing here checks, since loading has. */

#define SPINNEY_TWO_LEAVES_ (SPINNEY_SPECIAL_ | SPINNEY_LEFT_LEAF_ | SPINNEY_RIGHT_LEAF_)
/* The longest row of floats that is turned into 16-bit keys first. */
#define SPINNEY_MOST_KEYS_ 64
/* Whether a row that gets no keys has a fast walk by its floors, which takes 400 bytes. */
#ifdef __OPTIMIZE_SIZE__
#define SPINNEY_BY_FLOORS_ 0
#else
#define SPINNEY_BY_FLOORS_ 1
#endif

/* A signed number of 2 or 4 bytes, which is aligned only to 2. */
SPINNEY_INLINE_ uint32_t spinney_number_at_(spinney_at_ at, unsigned bytes) {
    return bytes == 2 ? (uint32_t)spinney_i16_(at) : spinney_u16_(at) | (uint32_t)spinney_u16_(at + 2) << 16;
}

SPINNEY_INLINE_ unsigned spinney_feature_of_(unsigned head, unsigned key) {
    return head >> (head & SPINNEY_SPECIAL_ ? 4 : 2 + key / 2);
}

SPINNEY_INLINE_ unsigned spinney_node_bytes_(unsigned key, unsigned payload) {
    return (key + 2 + payload + key - 1) & (0 - key);
}

/* Walks any tree for any row, and gives the place of the leaf. */
SPINNEY_INLINE_ spinney_at_ spinney_descend_(const spinney_model *m, const void *row, int floats, spinney_at_ node) {
    unsigned key = m->key_bytes_;
    for (;;) {
        unsigned head = spinney_u16_(node + key), link = 2 + (head & SPINNEY_SPECIAL_), leaves = head & SPINNEY_SPECIAL_ ? head & 12 : 0;
        unsigned left = head & SPINNEY_MISSING_LEFT_;
        spinney_at_ payload = node + key + 2;
        uint32_t value;
        if (spinney_input_(m, row, floats, spinney_feature_of_(head, key), &value)) {
            int32_t own = key == 2 ? spinney_whole_key_(value, floats) : spinney_order_(spinney_as_float_(value, floats));
            left = own < (int32_t)spinney_number_at_(node, key);
        }
        if (leaves & (unsigned)SPINNEY_RIGHT_LEAF_ >> left) return left || leaves == SPINNEY_RIGHT_LEAF_ ? payload : payload + m->leaf_bytes_;
        if (left || leaves) node += spinney_node_bytes_(key, leaves ? m->leaf_bytes_ : link);
        else node += link == 2 ? spinney_u16_(payload) : spinney_number_at_(payload, 4);
    }
}

/* Each tree's record is the offset of its root, its weight and its score. */
SPINNEY_INLINE_ void spinney_walk_any_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores) {
    spinney_at_ tree;
    for (tree = m->shape_ + 4; tree != m->arrays_; tree += 8) {
        spinney_at_ leaf = spinney_descend_(m, row, floats, m->arrays_ + spinney_u32_(tree));
        unsigned bytes = m->leaf_bytes_, score = bytes == 1 ? *leaf : spinney_u16_(tree + 6), end = score + 1;
        if (m->flags_ & SPINNEY_VECTORS_) score = 0, end = m->scores, leaf = m->tables_ + (size_t)spinney_number_at_(leaf, bytes) * end * bytes;
        for (; score != end; leaf += bytes) spinney_add_to_(scores + score++, spinney_u16_(tree + 4) * (bytes == 1 ? 1 : spinney_number_at_(leaf, bytes)));
    }
}

/* From 1 up to 32767, as counts are, a float's floor takes one shift. */
SPINNEY_INLINE_ int spinney_is_count_(uint32_t bits) {
    return (bits >> 23) - 127 < 15;
}

SPINNEY_INLINE_ int32_t spinney_floor_of_count_(uint32_t bits) {
    return (int32_t)((bits << 8 | 0x80000000u) >> (158 - (bits >> 23)));
}

/* Compares with a row of 16-bit keys, or of `floats` as they are. `offset` is that of a key of the thresholds' size. */
SPINNEY_INLINE_ int spinney_goes_left_(spinney_at_ row, int floats, unsigned offset, spinney_at_ node, unsigned key) {
    uint32_t bits;
    if (!floats) return spinney_i16_(row + offset) < spinney_i16_(node);
    bits = spinney_u32_(row + offset * (4 / key));
    if (key == 2 && spinney_is_count_(bits)) return spinney_floor_of_count_(bits) < spinney_i16_(node);
    /* Most values are positive, and are their own float keys. */
    if (key == 4 && bits <= 0x7f800000u) return (int32_t)bits < (int32_t)spinney_u32_(node);
    if (spinney_is_nan_(bits)) return spinney_u8_(node + key) & SPINNEY_MISSING_LEFT_;
    return key == 2 ? spinney_whole_key_(bits, 1) < spinney_i16_(node) : (int32_t)(0x80000000u - bits) < (int32_t)spinney_u32_(node);
}

/* No instruction, but it keeps the compiler from holding the old place in a second register. */
SPINNEY_INLINE_ spinney_at_ spinney_moved_(spinney_at_ node) {
#ifdef __GNUC__
    __asm__("" : "+r"(node));
#endif
    return node;
}

/* The common case: short links, no vectors and no rules. Votes end once a score passes `majority`. */
SPINNEY_INLINE_ void spinney_walk_simple_(const spinney_model *m, spinney_at_ row, int floats, unsigned key, spinney_work_ *scores, int32_t majority) {
    unsigned bytes = m->leaf_bytes_, step = spinney_node_bytes_(key, bytes);
    spinney_at_ tree, nodes = m->arrays_;
    for (tree = m->shape_ + 4; tree != nodes; tree += 8) {
        spinney_at_ node = nodes + spinney_u32_(tree);
        for (;;) {
            unsigned head = spinney_u16_(node + key);
            /* Each side has its own test of the next head, which spares it a jump. */
            if (!(head & SPINNEY_SPECIAL_)) for (;;) {
                if (spinney_goes_left_(row, floats, head >> 2, node, key)) {
                    node = spinney_moved_(node + key + 4);
                    if ((head = spinney_u16_(node + key)) & SPINNEY_SPECIAL_) break;
                } else {
                    node = spinney_moved_(node + spinney_u16_(node + key + 2));
                    if ((head = spinney_u16_(node + key)) & SPINNEY_SPECIAL_) break;
                }
            }
            if (spinney_goes_left_(row, floats, (head >> 4) * key, node, key)) {
                if (head & SPINNEY_LEFT_LEAF_) break;
            } else if (head & SPINNEY_RIGHT_LEAF_) {
                if (head & SPINNEY_LEFT_LEAF_) node += bytes;
                break;
            }
            node += step;
        }
        if (bytes == 1) {
            spinney_work_ *score = scores + node[key + 2];
            spinney_add_to_(score, spinney_u16_(tree + 4));
            if (*score > majority) return;
        } else {
            spinney_add_to_(scores + spinney_u16_(tree + 6), spinney_u16_(tree + 4) * spinney_number_at_(node + key + 2, bytes));
        }
    }
}

SPINNEY_APART_ void spinney_walk_by_keys_(const spinney_model *m, const int16_t *keys, spinney_work_ *scores, int32_t majority) {
    spinney_walk_simple_(m, (spinney_at_)keys, 0, 2, scores, majority);
}

SPINNEY_APART_ void spinney_walk_by_bits_(const spinney_model *m, const void *row, spinney_work_ *scores, int32_t majority) {
#ifdef SPINNEY_WALKS_IN_THUMB_
    spinney_walk_in_thumb_(m, row, scores, majority);
#else
    spinney_walk_simple_(m, (spinney_at_)row, 1, 4, scores, majority);
#endif
}

SPINNEY_APART_ void spinney_walk_by_floors_(const spinney_model *m, const void *row, spinney_work_ *scores, int32_t majority) {
    spinney_walk_simple_(m, (spinney_at_)row, 1, 2, scores, majority);
}

/* Gives 0 for a row with a value missing, or one too long for keys. Four take about as long to make as keys save in a tree. */
SPINNEY_APART_ int spinney_walk_by_new_keys_(const spinney_model *m, const void *row, spinney_work_ *scores, int32_t majority) {
    int16_t keys[SPINNEY_MOST_KEYS_];
    unsigned i = m->features;
    if (i - 1 >= SPINNEY_MOST_KEYS_ || (SPINNEY_BY_FLOORS_ && i > 4 * m->members_)) return 0;
    do {
        uint32_t value;
        if (!spinney_present_(row, 1, --i, &value)) return 0;
        keys[i] = (int16_t)(spinney_is_count_(value) ? spinney_floor_of_count_(value) : spinney_whole_key_(value, 1));
    } while (i);
    spinney_walk_by_keys_(m, keys, scores, majority);
    return 1;
}

/* With `may_stop`, the scores are good only for finding the winner. */
SPINNEY_INLINE_ void spinney_fixed_trees_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores, int may_stop) {
    int32_t majority = may_stop ? (int32_t)spinney_u32_(m->shape_) : 0x7fffffff;
    if (!m->is_unusual_) {
        if (!floats && m->key_bytes_ == 2) {
            spinney_walk_by_keys_(m, (const int16_t *)row, scores, majority);
            return;
        }
        if (floats && m->key_bytes_ == 4) {
            spinney_walk_by_bits_(m, row, scores, majority);
            return;
        }
        if (floats && spinney_walk_by_new_keys_(m, row, scores, majority)) return;
        if (floats && SPINNEY_BY_FLOORS_) {
            spinney_walk_by_floors_(m, row, scores, majority);
            return;
        }
    }
    spinney_walk_any_(m, row, floats, scores);
}
