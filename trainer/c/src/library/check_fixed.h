/* Proves that fixed-width nodes are whole trees in preorder, laid end to end, and name only inputs that exist.
 * So every walk moves forward, from node to node, and ends at a leaf. */

typedef struct {
    spinney_model *model;
    unsigned head, size; /* of the node that was visited last */
    size_t bytes;
    /* Whole trees have each node visited twice, and a node is six bytes or more. Other bytes run out of steps. */
    size_t steps_left;
    uint32_t inputs, greatest_leaf;
} spinney_checker_;

/* Checks the node at an offset. Gives the offset of its last child that is a split, or else of its end, or 0 for a fault. */
SPINNEY_APART_ size_t spinney_visit_(spinney_checker_ *checker, size_t at) {
    unsigned key = checker->model->key_bytes_, leaf = checker->model->leaf_bytes_, head, payload = 2;
    size_t left = checker->bytes - at;
    spinney_at_ node = checker->model->arrays_ + at + key;
    uint32_t distance;
    if (!checker->steps_left-- || at & 1 || left < key + 4) return 0;
    checker->head = head = spinney_u16_(node);
    if (head & SPINNEY_SPECIAL_) payload = !(head & 12) ? 4 : ~head & 12 ? leaf : 2 * leaf;
    distance = checker->size = spinney_node_bytes_(key, payload);
    if (distance > left || spinney_feature_of_(head, key) >= checker->inputs) return 0;
    node += 2;
    if (!(head & SPINNEY_SPECIAL_)) {
        if (head >> 2 & (key - 1)) return 0;
        distance = spinney_u16_(node);
    } else if (!(head & 12)) {
        checker->model->is_unusual_ = 1;
        distance = spinney_number_at_(node, 4);
    } else {
        for (; payload; payload -= leaf, node += leaf) {
            uint32_t index = leaf == 1 ? *node : spinney_number_at_(node, leaf);
            if (index > checker->greatest_leaf) checker->greatest_leaf = index;
        }
    }
    return distance <= left ? at + (size_t)distance : 0;
}

/* A subtree ends where its last child does, so this needs no stack. */
SPINNEY_APART_ size_t spinney_end_of_subtree_(spinney_checker_ *checker, size_t at) {
    do at = spinney_visit_(checker, at);
    while (at && ~checker->head & SPINNEY_TWO_LEAVES_);
    return at;
}

SPINNEY_INLINE_ int spinney_check_fixed_(spinney_model *m, spinney_bytes_ *body, uint32_t inputs) {
    spinney_checker_ checker;
    spinney_at_ tree;
    size_t at = 0;
    if (!spinney_take_(body, 1, 2) || !(tree = spinney_take_(body, m->members_, 3))) return 0;
    m->arrays_ = body->at;
    m->key_bytes_ = m->flags_ & SPINNEY_FLOAT_KEYS_ ? 4 : 2;
    m->leaf_bytes_ = m->flags_ & SPINNEY_VOTES_ ? 1 : m->flags_ & SPINNEY_LONG_LEAVES_ ? 4 : 2;
    m->is_unusual_ = (uint8_t)(SPINNEY_OF_(m, row_rules) | SPINNEY_OF_(m, vectors));
    checker.model = m;
    checker.bytes = SPINNEY_LEFT_(*body);
    checker.steps_left = checker.bytes / 2;
    checker.inputs = inputs;
    checker.greatest_leaf = 0;
    for (; tree != m->arrays_; tree += 8) {
        size_t end = spinney_end_of_subtree_(&checker, at);
        if (!end || spinney_u32_(tree) != at || spinney_u16_(tree + 6) >= m->scores) return 0;
        while (at < end) {
            size_t right = spinney_visit_(&checker, at);
            if (!right) return 0;
            at += checker.size;
            if (!(checker.head & SPINNEY_SPECIAL_ && checker.head & 12) && spinney_end_of_subtree_(&checker, at) != right) return 0;
        }
    }
    m->tables_ = body->at += at;
    if (m->flags_ & SPINNEY_VECTORS_ && at) {
        /* One by one, since a division would link more code. */
        do {
            if (!spinney_take_(body, m->scores, m->leaf_bytes_ / 2u)) return 0;
        } while (checker.greatest_leaf--);
    }
    return !(m->flags_ & SPINNEY_VOTES_) || checker.greatest_leaf < m->scores;
}
