/* The calls of a model with a familiar region. */

SPINNEY_INLINE_ int spinney_check_guarded_(const spinney_model *m) {
    return !m->scores ? SPINNEY_NOT_LOADED : SPINNEY_IS_GUARDED_(m) ? 0 : SPINNEY_NO_REGION;
}

SPINNEY_APART_ int spinney_check_baseline_(const spinney_model *m, const uint32_t *baseline, size_t words) {
    int error = spinney_check_guarded_(m);
    if (error) return error;
    if (words < 2) return SPINNEY_TRUNCATED;
    if (words > spinney_seal_at_(m, baseline[0]) && spinney_is_baseline_(m, baseline)) return 0;
    if (!spinney_is_baseline_magic_(baseline[0])) return SPINNEY_MAGIC;
    if (baseline[1] != SPINNEY_WIDE_(m, region_checksum)) return SPINNEY_OTHER_MODEL;
    return words > spinney_seal_at_(m, baseline[0]) ? SPINNEY_CHECKSUM : SPINNEY_TRUNCATED;
}

size_t spinney_baseline_words(const spinney_model *model) {
    return SPINNEY_IS_GUARDED_(model) ? spinney_baseline_words_(model) : 0;
}

int spinney_start_baseline(const spinney_model *model, uint32_t *baseline, size_t words) {
    int error = spinney_check_guarded_(model);
    if (!error && words < spinney_baseline_words_(model)) error = SPINNEY_SMALL_STORAGE;
    if (!error) spinney_start_baseline_(model, baseline);
    return error;
}

int spinney_rows_wanted(const spinney_model *model, const uint32_t *baseline, size_t words, uint32_t *rows) {
    int error = spinney_check_baseline_(model, baseline, words);
    if (!error) *rows = spinney_rows_wanted_(model, baseline);
    return error;
}

int spinney_use_baseline(spinney_model *model, const uint32_t *baseline, size_t words) {
    int error = spinney_check_baseline_(model, baseline, words);
    if (!error) model->moves_ = baseline + 3;
    return error;
}

#define SPINNEY_REGION_CALLS_FOR_(suffix, sample, type, floats) \
    int spinney_examine##suffix(const spinney_model *model, const type *row, size_t length, uint32_t *score, int32_t *cause) { \
        int error = spinney_check_guarded_(model); \
        if (!error) error = spinney_check_row_(model, length); \
        if (!error) *score = spinney_examine_##sample(model, row, cause); \
        return error; \
    } \
    int spinney_learn##suffix(const spinney_model *model, const type *row, size_t length, uint32_t *baseline, size_t words) { \
        int error = spinney_check_guarded_(model); \
        if (!error) error = spinney_check_row_(model, length); \
        if (!error) error = spinney_check_baseline_(model, baseline, words); \
        if (!error && words < spinney_baseline_words_(model)) error = SPINNEY_SMALL_STORAGE; \
        if (!error) spinney_learn_(model, row, floats, baseline); \
        return error; \
    }
SPINNEY_REGION_CALLS_FOR_(, f32_, float, 1)
SPINNEY_REGION_CALLS_FOR_(_i16, i16_, int16_t, 0)
