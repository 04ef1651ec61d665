/* What loading proves of the other bodies, so that the parts can read them unchecked. Each gives 0 for a fault. */

/* The trees lie within the stream of bits, and name only inputs and scores that exist. */
SPINNEY_INLINE_ int spinney_check_packed_(spinney_model *m, spinney_bytes_ *body, uint32_t inputs) {
    uint32_t at, length, trees;
    if (!spinney_take_(body, 7, 2) || (SPINNEY_OF_(m, indexed) && !SPINNEY_OF_(m, vectors))) return 0;
    m->arrays_ = body->at;
    m->words_ = (uint32_t)(SPINNEY_LEFT_(*body) / 4);
    length = m->words_ % 0x2000000ul * 32;
    at = SPINNEY_WIDE_(m, trees_at);
    for (trees = m->members_; trees; trees--) {
        uint32_t start = at, splits = spinney_field_(m, at, SPINNEY_OF_(m, count_bits)), children = 0, left;
        at += SPINNEY_OF_(m, count_bits) + SPINNEY_OF_(m, weight_bits);
        if (spinney_field_(m, at, SPINNEY_OF_(m, score_bits)) >= m->scores || splits >= length) return 0;
        at += SPINNEY_OF_(m, score_bits);
        /* Each split but the root is a child. Only then does every walk end at one of the leaves. */
        for (left = 2 * splits; left; left--) children += spinney_field_(m, at++, 1);
        if (splits && children + 1 != splits) return 0;
        for (left = splits; left; left--, at += SPINNEY_OF_(m, split_bits)) {
            uint32_t cut = spinney_field_(m, at, SPINNEY_OF_(m, split_bits)) >> 1;
            cut *= SPINNEY_OF_(m, feature_bits) + SPINNEY_OF_(m, threshold_bits);
            if (spinney_field_(m, cut, SPINNEY_OF_(m, feature_bits)) >= inputs) return 0;
        }
        do {
            uint32_t vote = spinney_field_(m, at, SPINNEY_OF_(m, number_bits)) + SPINNEY_WIDE_(m, leaf_base);
            at += SPINNEY_OF_(m, leaf_bits);
            /* Each tree takes a bit or more, which bounds the work by the blob's size. */
            if ((SPINNEY_OF_(m, votes) && vote >= m->scores) || at <= start || at > length) return 0;
        } while (splits--);
    }
    m->trees_end_ = at;
    return 1;
}

SPINNEY_INLINE_ int spinney_check_terms_(spinney_model *m, spinney_bytes_ *body, uint32_t inputs) {
    uint32_t left;
    m->arrays_ = body->at;
    for (left = m->members_; left; left--) {
        spinney_at_ term = spinney_take_(body, 2u + m->scores, 2);
        if (!term || spinney_u16_(term) >= inputs) return 0;
    }
    return body->at == body->end;
}

SPINNEY_INLINE_ int spinney_check_regular_(spinney_model *m, spinney_bytes_ *body, uint32_t inputs) {
    spinney_at_ at, tree;
    unsigned cuts = 0, depth, nodes, scores, trees, node;
    if (!spinney_take_(body, 1, 2)) return 0;
    depth = SPINNEY_OF_(m, depth);
    if (depth - 1 >= SPINNEY_MAX_DEPTH_ || SPINNEY_OF_(m, oblivious) > 1) return 0;
    if (!(m->arrays_ = at = spinney_take_(body, SPINNEY_OF_(m, runs), 2))) return 0;
    for (; at != body->at; at += 4) {
        uint32_t run = spinney_u32_(at);
        cuts += (unsigned)(run >> 26);
        if (run << 12 >> 20 >= inputs || run << 6 >> 26 > run >> 26 || !(run >> 26) || cuts > SPINNEY_ROOM_(sides)) return 0;
    }
    if (!spinney_take_(body, m->scores + cuts, 1)) return 0;
    nodes = SPINNEY_OF_(m, oblivious) ? depth : (1u << depth) - 1;
    for (scores = m->scores; scores; scores--, at += 2) {
        for (trees = spinney_u16_(at); trees; trees--) {
            if (!(tree = spinney_take_(body, 1 + nodes + (1u << depth >> 1), 0))) return 0;
            for (node = nodes; node; node--) {
                if (tree[node] >= cuts) return 0;
            }
        }
    }
    return 1;
}

/* Takes the scales and the sources of so many levels. */
SPINNEY_APART_ int spinney_take_levels_(spinney_bytes_ *bytes, uint32_t count, uint32_t inputs) {
    spinney_at_ source;
    if (count - 1 >= SPINNEY_ROOM_(levels) || !spinney_take_(bytes, count, 2)) return 0;
    if (!(source = spinney_take_(bytes, (count + 1) / 2, 2))) return 0;
    for (; count; count--, source += 2) {
        if ((spinney_u16_(source) & SPINNEY_INPUT_) >= inputs) return 0;
    }
    return 1;
}

SPINNEY_INLINE_ int spinney_check_network_(spinney_model *m, spinney_bytes_ *body, uint32_t inputs) {
    uint32_t width, units, hidden = m->members_;
    if (!spinney_take_(body, 1, 2) || hidden > SPINNEY_MAX_HIDDEN_) return 0;
    m->arrays_ = body->at;
    width = spinney_u32_(m->shape_);
    if (!spinney_take_levels_(body, width, inputs)) return 0;
    m->levels_ = (uint16_t)width;
    m->tables_ = body->at;
    for (units = 0; units < width; units++) {
        if (spinney_u16_(m->arrays_ + 4 * width + 2 * units) != units || (int8_t)m->arrays_[4 * units] > SPINNEY_MOST_PLAIN_) break;
    }
    m->are_plain_ = units == width;
    for (;; hidden--, width = units) {
        units = (m->scores + 1u) & ~1u;
        if (hidden) {
            spinney_at_ head = spinney_take_(body, 1, 2);
            if (!head) return 0;
            units = spinney_u16_(head);
            if (units - 1 >= SPINNEY_ROOM_(units) || units % 2 || spinney_u16_(head + 2) >= 32 || !spinney_take_(body, units, 2)) return 0;
        }
        /* A pair of units reads its activations in fours, so six more bytes must follow. */
        if (!spinney_take_(body, width * units, 0) || SPINNEY_LEFT_(*body) < 6) return 0;
        if (!hidden) return 1;
        body->at += width * units & 2;
    }
}

/* It reads within the row, and has its weights and room for its activations. */
SPINNEY_INLINE_ int spinney_check_convolution_(spinney_model *m, spinney_bytes_ *body) {
    uint32_t summaries, span, last, units, pooled;
    if (!spinney_take_(body, 3, 2)) return 0;
    m->arrays_ = body->at;
    summaries = SPINNEY_OF_(m, summaries), span = SPINNEY_OF_(m, span), units = SPINNEY_OF_(m, filters);
    if (summaries - 1 >= SPINNEY_ROOM_(levels) || span - 1 >= SPINNEY_ROOM_(levels) || units - 1 >= SPINNEY_ROOM_(filters) || units % 4) return 0;
    if (!SPINNEY_OF_(m, positions) || SPINNEY_OF_(m, filter_shift) >= 32 || SPINNEY_OF_(m, pooling) > SPINNEY_MAX_POOLING_) return 0;
    last = SPINNEY_OF_(m, positions) - 1;
    pooled = ((last >> SPINNEY_OF_(m, pooling)) + 2) * units;
    if (summaries > m->features || last * SPINNEY_OF_(m, stride) + span > m->features || pooled > SPINNEY_ROOM_(pooled)) return 0;
    return spinney_take_(body, summaries + units + units / 4 * (summaries + span) + pooled / 4 * ((m->scores + 1u) & ~1u), 2) != 0;
}
