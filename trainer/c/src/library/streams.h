/* The calls of a model that takes raw samples. Its storage holds the samples, any frames, the row, the votes and scratch space. Any room
 * after that carries sums. */

#define SPINNEY_HAS_WINDOW_(m) (SPINNEY_HAS_(WINDOWS) && (m)->channels)

/* The words of scratch space, which the scores take over later. A transform of several segments adds up their bins after its
 * points, and the least storage always counts those. */
SPINNEY_APART_ uint32_t spinney_scratch_words_(const spinney_model *m, int counts_bins) {
    uint32_t points = 0, words;
    unsigned i;
    for (i = 0; !SPINNEY_BODY_IS_(m, CONVOLUTION) && i < m->features; i++) {
        spinney_at_ recipe = SPINNEY_AT_(m, recipes) + 5 * (size_t)i;
        if (recipe[0] == SPINNEY_SPECTRUM_ && 1u << recipe[4] > points) points = 1u << recipe[4];
    }
    words = (SPINNEY_BODY_IS_(m, CONVOLUTION) ? 0 : 2u * m->channels) + points + (points && (counts_bins || m->length_ >= 2 * points) ? points / 2 + 1 : 0);
    return words < m->scores ? m->scores : words;
}

SPINNEY_INLINE_ uint32_t spinney_before_row_(const spinney_model *m) {
    return (uint32_t)m->channels * m->intake_ + SPINNEY_WIDE_(m, tracks) * m->length_;
}

uint32_t spinney_storage_length(const spinney_model *model) {
    if (!SPINNEY_HAS_WINDOW_(model)) return 0;
    /* One more place aligns the words. */
    return spinney_before_row_(model) + model->features + model->vote_ + 2 * spinney_scratch_words_(model, 1) + 1;
}

float spinney_rate(const spinney_model *model) {
    spinney_at_ rate;
    return spinney_float_(spinney_section_(model, SPINNEY_RATE_TAG_, &rate) ? spinney_u32_(rate) : 0);
}

void spinney_reset(spinney_stream *stream) {
    if (!stream->model || stream->checksum_ != stream->model->checksum_) return;
    spinney_reset_(stream->model, &stream->state_, stream->samples_, stream->votes_);
    spinney_clear_(stream->features, stream->model->features * sizeof(int16_t));
}

SPINNEY_INLINE_ int spinney_takes_counts_(const spinney_model *m) {
    return !m->scale_words_ || spinney_u32_(m->scales_);
}

int spinney_start(spinney_stream *stream, const spinney_model *model, int16_t *storage, size_t storage_length) {
    int16_t *scratch;
    unsigned overlap;
    size_t words, sums;
    spinney_clear_(stream, sizeof *stream);
    if (!SPINNEY_HAS_WINDOW_(model)) return model->scores ? SPINNEY_NO_WINDOW : SPINNEY_NOT_LOADED;
    if (storage_length < spinney_storage_length(model)) return SPINNEY_SMALL_STORAGE;
    stream->model = model;
    stream->checksum_ = model->checksum_;
    if (!SPINNEY_WIDE_(model, rule_words) && model->channels <= SPINNEY_QUICK_CHANNELS_) {
        uint16_t *quick = stream->quick_[model->classes != 0];
        if (spinney_takes_counts_(model)) quick[0] = (uint16_t)(model->intake_ - 1u);
        if (SPINNEY_HAS_PLAIN_SCALES_(model)) quick[1] = (uint16_t)(model->intake_ - 1u);
    }
    stream->samples_ = storage;
    stream->features = storage + (size_t)spinney_before_row_(model);
    stream->votes_ = stream->features + model->features;
    scratch = stream->votes_ + model->vote_;
    words = (size_t)spinney_scratch_words_(model, 0);
    sums = (storage_length - (size_t)(scratch - storage) - 1 - 2 * words) / 4;
    stream->scratch_ = scratch += (uintptr_t)scratch >> 1 & 1;
    stream->carried_ = scratch + 2 * words;
    /* A sum over more than a hop is kept up to date, by a pass over each end. */
    overlap = model->window > model->hop && !model->frame_kind_ ? (unsigned)model->window - model->hop : 0;
    if ((overlap > model->hop ? overlap - model->hop : overlap) >= SPINNEY_LEAST_SPARED_) stream->sums_ = (uint16_t)(sums < 1024 ? sums : 1024);
    spinney_reset(stream);
    return 0;
}

SPINNEY_INLINE_ int spinney_check_sample_(const spinney_stream *stream, size_t length, int floats, int wants_class) {
    const spinney_model *m = stream->model;
    if (!m || !SPINNEY_HAS_WINDOW_(m)) return SPINNEY_NOT_LOADED;
    /* Another model has been loaded since the start, and would lay the storage out in another way. */
    if (stream->checksum_ != m->checksum_) return SPINNEY_OTHER_MODEL;
    if (length != m->channels) return SPINNEY_ROW_LENGTH;
    if (!floats && !spinney_takes_counts_(m)) return SPINNEY_NO_SCALE;
    if (wants_class) return m->classes ? 0 : SPINNEY_NOT_A_CLASSIFIER;
    return m->classes ? SPINNEY_NOT_A_REGRESSOR : 0;
}

SPINNEY_INLINE_ int spinney_is_quick_(const spinney_stream *stream, size_t length, int floats, int wants_class) {
    return SPINNEY_HAS_(WINDOWS) && (uint32_t)stream->state_.filled < stream->quick_[wants_class][floats] &&
           stream->checksum_ == stream->model->checksum_ && length == stream->model->channels;
}

/* Writes the number of samples in a block, or gives an error. */
SPINNEY_APART_ int spinney_check_block_(const spinney_stream *stream, size_t length, int floats, int wants_class, size_t *count) {
    size_t width = stream->model ? stream->model->channels : 0;
    *count = width ? length / width : 0;
    return spinney_check_sample_(stream, *count * width == length ? width : 0, floats, wants_class);
}

SPINNEY_APART_ void spinney_measure_stream_(spinney_stream *stream) {
    const spinney_model *m = stream->model;
    if (SPINNEY_BODY_IS_(m, CONVOLUTION)) spinney_relate_frames_(spinney_tracks_(m, stream->samples_), stream->features, m);
    else spinney_features_(m, &stream->state_, stream->samples_, stream->features, (spinney_work_ *)stream->scratch_, (spinney_work_ *)stream->carried_, stream->sums_);
}

SPINNEY_APART_ int32_t spinney_decide_(spinney_stream *stream) {
    const spinney_model *m = stream->model;
    int32_t decided = SPINNEY_NO_CLASS;
    if (!m->event_words_ || !spinney_is_still_(m, &stream->state_, stream->samples_)) {
        spinney_measure_stream_(stream);
        spinney_class_i16_(m, stream->features, &decided, (spinney_work_ *)stream->scratch_);
        if (m->vote_ > 1) decided = spinney_vote_(stream->votes_, decided, m);
    }
    return !m->event_words_ || spinney_is_event_(m, &stream->state_, decided) ? decided : SPINNEY_NO_CLASS;
}

SPINNEY_APART_ int spinney_decide_value_(spinney_stream *stream, float *value) {
    spinney_measure_stream_(stream);
    return spinney_regress_i16(stream->model, stream->features, stream->model->features, value);
}

#define SPINNEY_STREAM_CALLS_FOR_(suffix, type, floats) \
    /* These two take the samples that have no quick way. */ \
    SPINNEY_APART_ int spinney_for_class##suffix##_(spinney_stream *stream, const type *sample, size_t length, int32_t *class_index) { \
        int error = spinney_check_sample_(stream, length, floats, 1); \
        if (!error && spinney_push_(stream->model, &stream->state_, stream->samples_, sample, floats)) *class_index = spinney_decide_(stream); \
        return error; \
    } \
    SPINNEY_APART_ int spinney_for_value##suffix##_(spinney_stream *stream, const type *sample, size_t length, float *value, int *is_new) { \
        int error = spinney_check_sample_(stream, length, floats, 0); \
        *is_new = !error && spinney_push_(stream->model, &stream->state_, stream->samples_, sample, floats); \
        return *is_new ? spinney_decide_value_(stream, value) : error; \
    } \
    int spinney_push##suffix(spinney_stream *stream, const type *sample, size_t length, int32_t *class_index) { \
        *class_index = SPINNEY_NO_CLASS; \
        if (!spinney_is_quick_(stream, length, floats, 1)) return spinney_for_class##suffix##_(stream, sample, length, class_index); \
        return spinney_copy_(stream->model, &stream->state_, stream->samples_, sample, length, floats); \
    } \
    int spinney_push_regress##suffix(spinney_stream *stream, const type *sample, size_t length, float *value, int *is_new) { \
        if (!spinney_is_quick_(stream, length, floats, 0)) return spinney_for_value##suffix##_(stream, sample, length, value, is_new); \
        *is_new = 0; \
        return spinney_copy_(stream->model, &stream->state_, stream->samples_, sample, length, floats); \
    } \
    /* Takes samples until they end or complete a window. */ \
    SPINNEY_APART_ int spinney_fill##suffix##_(spinney_stream *stream, const type **values, size_t *length, int wants_class, int *is_complete) { \
        size_t count; \
        int error = spinney_check_block_(stream, *length, floats, wants_class, &count); \
        *is_complete = 0; \
        if (error) return error; \
        *values = (const type *)spinney_push_block_(stream->model, &stream->state_, stream->samples_, *values, &count, floats, is_complete); \
        *length = count * stream->model->channels; \
        return 0; \
    } \
    int spinney_push_block##suffix(spinney_stream *stream, const type **values, size_t *length, int32_t *class_index) { \
        int is_complete, error; \
        do { \
            error = spinney_fill##suffix##_(stream, values, length, 1, &is_complete); \
            *class_index = is_complete ? spinney_decide_(stream) : SPINNEY_NO_CLASS; \
        } while (is_complete && *class_index == SPINNEY_NO_CLASS); \
        return error; \
    } \
    int spinney_push_block_regress##suffix(spinney_stream *stream, const type **values, size_t *length, float *value, int *is_new) { \
        int error = spinney_fill##suffix##_(stream, values, length, 0, is_new); \
        return *is_new ? spinney_decide_value_(stream, value) : error; \
    }
SPINNEY_STREAM_CALLS_FOR_(, float, 1)
SPINNEY_STREAM_CALLS_FOR_(_i16, int16_t, 0)
