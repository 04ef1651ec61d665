/* The calls that take a row. Each type of row has its own copy of the bodies, and a linker drops the one that is not used. */

/* Up to this many scores have a small frame of stack, and only models with more pay for a large one. */
#define SPINNEY_FEW_ 32

/* Defines `name`, which evaluates `call` with an array `room` of at least `count` items. */
#define SPINNEY_WITH_ROOM_(name, type, count, parameters, arguments, call) \
    SPINNEY_APART_ int name##few_ parameters { type room[SPINNEY_FEW_]; return call; } \
    SPINNEY_APART_ int name##many_ parameters { type room[SPINNEY_ROOM_(classes)]; return call; } \
    SPINNEY_INLINE_ int name parameters { return count <= SPINNEY_FEW_ ? name##few_ arguments : name##many_ arguments; }

SPINNEY_INLINE_ int spinney_check_row_(const spinney_model *m, size_t length) {
    return !m->scores ? SPINNEY_NOT_LOADED : length != m->features ? SPINNEY_ROW_LENGTH : 0;
}

SPINNEY_INLINE_ int spinney_check_classifier_(const spinney_model *m, size_t length) {
    return m->scores && !m->classes ? SPINNEY_NOT_A_CLASSIFIER : spinney_check_row_(m, length);
}

/* Each body is a function, so that a model needs only the stack of its own kind. */
#define SPINNEY_BODIES_FOR_(sample, floats) \
    SPINNEY_APART_ void spinney_fixed_##sample(const spinney_model *m, const void *row, spinney_work_ *scores, int may_stop) { \
        spinney_fixed_trees_(m, row, floats, scores, may_stop); \
    } \
    SPINNEY_APART_ void spinney_packed_##sample(const spinney_model *m, const void *row, spinney_work_ *scores) { spinney_packed_(m, row, floats, scores); } \
    SPINNEY_APART_ void spinney_terms_##sample(const spinney_model *m, const void *row, spinney_work_ *scores) { spinney_terms_(m, row, floats, scores); } \
    SPINNEY_APART_ void spinney_regular_##sample(const spinney_model *m, const void *row, spinney_work_ *scores) { spinney_regular_(m, row, floats, scores); } \
    SPINNEY_APART_ void spinney_network_##sample(const spinney_model *m, const void *row, spinney_work_ *scores) { spinney_network_(m, row, floats, scores); } \
    SPINNEY_APART_ void spinney_convolution_##sample(const spinney_model *m, const void *row, spinney_work_ *scores) { spinney_convolution_(m, row, floats, scores); } \
    SPINNEY_APART_ uint32_t spinney_examine_##sample(const spinney_model *m, const void *row, int32_t *cause) { \
        return spinney_examine_(m, row, floats, m->moves_, cause); \
    } \
    SPINNEY_APART_ int spinney_strange_##sample(const spinney_model *m, const void *row) { return spinney_strange_(m, row, floats, m->moves_); } \
    SPINNEY_APART_ void spinney_scores_##sample(const spinney_model *m, const void *row, spinney_work_ *scores, int may_stop) { \
        spinney_start_scores_(m, scores); \
        if (SPINNEY_BODY_IS_(m, FIXED)) spinney_fixed_##sample(m, row, scores, may_stop); \
        else if (SPINNEY_BODY_IS_(m, REGULAR)) spinney_regular_##sample(m, row, scores); \
        else if (SPINNEY_BODY_IS_(m, NETWORK)) spinney_network_##sample(m, row, scores); \
        else if (SPINNEY_BODY_IS_(m, CONVOLUTION)) spinney_convolution_##sample(m, row, scores); \
        else if (SPINNEY_BODY_IS_(m, PACKED)) spinney_packed_##sample(m, row, scores); \
        else if (SPINNEY_BODY_IS_(m, LINEAR)) spinney_terms_##sample(m, row, scores); \
    }
SPINNEY_BODIES_FOR_(f32_, 1)
SPINNEY_BODIES_FOR_(i16_, 0)

SPINNEY_INLINE_ void spinney_scores_of_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores, int may_stop) {
    if (floats) spinney_scores_f32_(m, row, scores, may_stop);
    else spinney_scores_i16_(m, row, scores, may_stop);
}

/* Writes the scores, and gives the class or -1 for a row that is not familiar. */
SPINNEY_INLINE_ int32_t spinney_known_class_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores, int may_stop) {
    int32_t winner;
    spinney_scores_of_(m, row, floats, scores, may_stop && !SPINNEY_IS_GUARDED_(m));
    winner = spinney_winner_(m, scores);
    if (!SPINNEY_IS_GUARDED_(m)) return winner;
    if (!spinney_convinces_(m, scores, winner)) return -1;
    return (floats ? spinney_strange_f32_(m, row) : spinney_strange_i16_(m, row)) ? -1 : winner;
}

SPINNEY_INLINE_ int spinney_class_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores, int32_t *class_index) {
    int32_t known = spinney_known_class_(m, row, floats, scores, 1);
    *class_index = SPINNEY_HAS_(REGIONS) && known < 0 ? (int32_t)m->classes - 1 : known;
    return 0;
}

SPINNEY_INLINE_ int spinney_shares_(const spinney_model *m, const void *row, int floats, spinney_work_ *scores, int32_t *class_index, float *probabilities) {
    int32_t known = spinney_known_class_(m, row, floats, scores, 0);
    spinney_clear_(probabilities, m->classes * sizeof(float));
    if (known < 0) probabilities[known = (int32_t)m->classes - 1] = 1.0f;
    else spinney_share_out_(m, scores, known, probabilities);
    *class_index = known;
    return 0;
}

#define SPINNEY_CALLS_FOR_(suffix, sample, type, floats) \
    SPINNEY_APART_ int spinney_class_##sample(const spinney_model *m, const void *row, int32_t *class_index, spinney_work_ *scores) { \
        return spinney_class_(m, row, floats, scores, class_index); \
    } \
    SPINNEY_WITH_ROOM_(spinney_classify_##sample, spinney_work_, m->scores, (const spinney_model *m, const void *row, int32_t *class_index), \
                       (m, row, class_index), spinney_class_##sample(m, row, class_index, room)) \
    int spinney_classify##suffix(const spinney_model *model, const type *row, size_t length, int32_t *class_index) { \
        int error = spinney_check_classifier_(model, length); \
        return error ? error : spinney_classify_##sample(model, row, class_index); \
    } \
    SPINNEY_APART_ int spinney_shares_##sample(const spinney_model *m, const void *row, int32_t *class_index, float *shares, spinney_work_ *scores) { \
        return spinney_shares_(m, row, floats, scores, class_index, shares); \
    } \
    SPINNEY_WITH_ROOM_(spinney_share_##sample, spinney_work_, m->scores, (const spinney_model *m, const void *row, int32_t *class_index, float *shares), \
                       (m, row, class_index, shares), spinney_shares_##sample(m, row, class_index, shares, room)) \
    int spinney_probabilities##suffix(const spinney_model *model, const type *row, size_t length, int32_t *class_index, float *probabilities, size_t room) { \
        int error = room < model->classes ? SPINNEY_TOO_MANY_CLASSES : spinney_check_classifier_(model, length); \
        return error ? error : spinney_share_##sample(model, row, class_index, probabilities); \
    } \
    int spinney_scores##suffix(const spinney_model *model, const type *row, size_t length, int32_t *scores, size_t room) { \
        int error = spinney_check_row_(model, length); \
        if (error || room < model->scores) return error ? error : SPINNEY_TOO_MANY_CLASSES; \
        spinney_scores_of_(model, row, floats, (spinney_work_ *)scores, 0); \
        return 0; \
    } \
    int spinney_regress##suffix(const spinney_model *model, const type *row, size_t length, float *value) { \
        spinney_work_ score; \
        int error = model->classes ? SPINNEY_NOT_A_REGRESSOR : spinney_check_row_(model, length); \
        if (error) return error; \
        if (SPINNEY_IS_GUARDED_(model) && spinney_strange_##sample(model, row)) { \
            *value = spinney_float_(SPINNEY_NO_VALUE_); \
            return 0; \
        } \
        spinney_scores_of_(model, row, floats, &score, 0); \
        *value = spinney_real_(model, score); \
        return 0; \
    }
SPINNEY_CALLS_FOR_(, f32_, float, 1)
SPINNEY_CALLS_FOR_(_i16, i16_, int16_t, 0)
