/* The calls of a model that takes raw samples. Its storage holds the rings, the row, the votes and scratch space. */

#define SPINNEY_HAS_WINDOW_(m) (SPINNEY_HAS_(WINDOWS) && (m)->channels)

uint32_t spinney_storage_length(const spinney_model *model) {
    uint32_t words = 0;
    unsigned i;
    if (!SPINNEY_HAS_WINDOW_(model)) return 0;
    for (i = 0; i < model->features; i++) {
        spinney_at_ recipe = SPINNEY_AT_(model, recipes) + 5 * (size_t)i;
        uint32_t transform = recipe[0] == SPINNEY_SPECTRUM_ ? (3u << recipe[4] >> 1) + 1 : 0;
        if (transform > words) words = transform;
    }
    words += 2u * model->channels;
    /* The scores take the place of the scratch space later, and one more place aligns them. */
    if (words < model->scores) words = model->scores;
    return (uint32_t)model->channels * model->window + model->features + model->vote_ + 2 * words + 1;
}

float spinney_rate(const spinney_model *model) {
    spinney_at_ rate;
    return spinney_float_(spinney_section_(model, SPINNEY_RATE_TAG_, &rate) ? spinney_u32_(rate) : 0);
}

void spinney_reset(spinney_stream *stream) {
    if (!stream->model || stream->checksum_ != stream->model->checksum_) return;
    spinney_reset_(stream->model, &stream->state_, stream->rings_, stream->votes_);
    spinney_clear_(stream->features, stream->model->features * sizeof(int16_t));
}

int spinney_start(spinney_stream *stream, const spinney_model *model, int16_t *storage, size_t storage_length) {
    int16_t *scratch;
    stream->model = 0;
    if (!SPINNEY_HAS_WINDOW_(model)) return model->scores ? SPINNEY_NO_WINDOW : SPINNEY_NOT_LOADED;
    if (storage_length < spinney_storage_length(model)) return SPINNEY_SMALL_STORAGE;
    stream->model = model;
    stream->checksum_ = model->checksum_;
    stream->rings_ = storage;
    stream->features = storage + (size_t)model->channels * model->window;
    stream->votes_ = stream->features + model->features;
    scratch = stream->votes_ + model->vote_;
    stream->scratch_ = scratch + ((uintptr_t)scratch >> 1 & 1);
    spinney_reset(stream);
    return 0;
}

SPINNEY_INLINE_ int spinney_check_sample_(const spinney_stream *stream, size_t length, int floats, int wants_class) {
    const spinney_model *m = stream->model;
    if (!m || !SPINNEY_HAS_WINDOW_(m)) return SPINNEY_NOT_LOADED;
    /* Another model has been loaded since the start, and would lay the storage out in another way. */
    if (stream->checksum_ != m->checksum_) return SPINNEY_OTHER_MODEL;
    if (length != m->channels) return SPINNEY_ROW_LENGTH;
    if (!floats && m->scale_words_ && !spinney_u32_(m->scales_)) return SPINNEY_NO_SCALE;
    if (wants_class) return m->classes ? 0 : SPINNEY_NOT_A_CLASSIFIER;
    return m->classes ? SPINNEY_NOT_A_REGRESSOR : 0;
}

SPINNEY_APART_ int32_t spinney_decide_(spinney_stream *stream) {
    const spinney_model *m = stream->model;
    int32_t decided = SPINNEY_NO_CLASS;
    if (!m->event_words_ || !spinney_is_still_(m, &stream->state_, stream->rings_)) {
        spinney_measure_(stream->rings_, stream->state_.latest, (spinney_work_ *)stream->scratch_, stream->features, m);
        spinney_class_i16_(m, stream->features, &decided, (spinney_work_ *)stream->scratch_);
        if (m->vote_ > 1) decided = spinney_vote_(stream->votes_, decided, m);
    }
    return !m->event_words_ || spinney_is_event_(m, &stream->state_, decided) ? decided : SPINNEY_NO_CLASS;
}

#define SPINNEY_STREAM_CALLS_FOR_(suffix, type, floats) \
    int spinney_push##suffix(spinney_stream *stream, const type *sample, size_t length, int32_t *class_index) { \
        int error = spinney_check_sample_(stream, length, floats, 1); \
        *class_index = SPINNEY_NO_CLASS; \
        if (!error && spinney_push_(stream->model, &stream->state_, stream->rings_, sample, floats)) *class_index = spinney_decide_(stream); \
        return error; \
    } \
    int spinney_push_regress##suffix(spinney_stream *stream, const type *sample, size_t length, float *value, int *is_new) { \
        int error = spinney_check_sample_(stream, length, floats, 0); \
        *is_new = !error && spinney_push_(stream->model, &stream->state_, stream->rings_, sample, floats); \
        if (!*is_new) return error; \
        spinney_measure_(stream->rings_, stream->state_.latest, (spinney_work_ *)stream->scratch_, stream->features, stream->model); \
        return spinney_regress_i16(stream->model, stream->features, stream->model->features, value); \
    }
SPINNEY_STREAM_CALLS_FOR_(, float, 1)
SPINNEY_STREAM_CALLS_FOR_(_i16, int16_t, 0)
