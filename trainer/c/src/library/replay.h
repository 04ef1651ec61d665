/* Test vectors: rows and streams with the host's answers. And updates, which are a blob and then its vectors. */

/* Takes floats, or 16-bit numbers up to a whole word. */
SPINNEY_APART_ spinney_at_ spinney_take_values_(spinney_bytes_ *bytes, uint32_t count, int floats) {
    return spinney_take_(bytes, floats ? count : count / 2 + count % 2, 2);
}

/* Opens a file of vectors, whose contents are so many numbers, some padding and the body. */
SPINNEY_APART_ int spinney_open_vectors_(const void *file, size_t length, uint32_t magic, uint32_t *numbers, unsigned count, spinney_bytes_ *body) {
    spinney_bytes_ rest;
    spinney_number_ number;
    int error = spinney_open_((spinney_at_)file, length, magic, SPINNEY_VECTORS_VERSION_, &rest);
    if (error) return error;
    for (; count; count--) {
        if (!spinney_take_number_(&rest, 32, &number)) return SPINNEY_MALFORMED;
        *numbers++ = (uint32_t)number;
    }
    if (!spinney_take_string_(&rest) || !(body->at = spinney_take_string_(&rest))) return SPINNEY_MALFORMED;
    body->end = rest.at;
    return 0;
}

/* The numbers of a file of rows. */
enum { SPINNEY_ITS_FINGERPRINT_, SPINNEY_ITS_FEATURES_, SPINNEY_ITS_CLASSES_, SPINNEY_FLOAT_CASES_, SPINNEY_INTEGER_CASES_, SPINNEY_NUMBERS_ };

/* Predicts a row, which `host` follows: its class and its probabilities, or its value. */
SPINNEY_APART_ int spinney_try_row_(const spinney_model *m, const void *row, int floats, spinney_at_ host, const uint32_t *numbers, float *room) {
    const float *as_floats = (const float *)row;
    const int16_t *as_integers = (const int16_t *)row;
    size_t length = m->features;
    int32_t early, late;
    unsigned i;
    int same;
    if (numbers[SPINNEY_ITS_FEATURES_] != length) return SPINNEY_ROW_LENGTH;
    if (!m->classes) {
        same = !(floats ? spinney_regress(m, as_floats, length, room) : spinney_regress_i16(m, as_integers, length, room));
        return same && spinney_bits_(room) == spinney_u32_(host) ? 0 : SPINNEY_MISMATCH;
    }
    /* Classifying may stop early and probabilities never do, so both are tried. */
    if (floats) same = !spinney_classify(m, as_floats, length, &early) && !spinney_probabilities(m, as_floats, length, &late, room, m->classes);
    else same = !spinney_classify_i16(m, as_integers, length, &early) && !spinney_probabilities_i16(m, as_integers, length, &late, room, m->classes);
    same = same && early == late && (uint32_t)late == spinney_u32_(host) && numbers[SPINNEY_ITS_CLASSES_] == m->classes;
    for (i = 0; same && i < m->classes; i++) same = spinney_is_same_probability_(room + i, spinney_u32_(host + 4 + 4 * i));
    return same ? 0 : SPINNEY_MISMATCH;
}

SPINNEY_WITH_ROOM_(spinney_replay_row_, float, m->classes, (const spinney_model *m, const void *row, int floats, spinney_at_ host, const uint32_t *numbers),
                   (m, row, floats, host, numbers), spinney_try_row_(m, row, floats, host, numbers, room))

/* Goes through the cases. With no model, it only checks that they fill the body. */
SPINNEY_APART_ int spinney_replay_rows_(const spinney_model *m, spinney_at_ start, spinney_at_ end, const uint32_t *numbers, uint32_t *passed) {
    spinney_bytes_ rest;
    uint32_t left;
    int floats, error;
    rest.at = start;
    rest.end = end;
    for (floats = 1; floats >= 0; floats--) {
        for (left = numbers[floats ? SPINNEY_FLOAT_CASES_ : SPINNEY_INTEGER_CASES_]; left; left--) {
            spinney_at_ row = spinney_take_values_(&rest, numbers[SPINNEY_ITS_FEATURES_], floats), host = spinney_take_(&rest, 1, 2);
            if (!row || !host || !spinney_take_(&rest, numbers[SPINNEY_ITS_CLASSES_], 2)) return SPINNEY_MALFORMED;
            if (!m) continue;
            if ((error = spinney_replay_row_(m, row, floats, host, numbers)) != 0) return error;
            ++*passed;
        }
    }
    return rest.at == end ? 0 : SPINNEY_MALFORMED;
}

int spinney_replay(const spinney_model *model, const void *vectors, size_t length, uint32_t *passed) {
    uint32_t numbers[SPINNEY_NUMBERS_], unwanted;
    spinney_bytes_ body;
    int error;
    if (!passed) passed = &unwanted;
    *passed = 0;
    if (!model->scores) return SPINNEY_NOT_LOADED;
    if ((error = spinney_open_vectors_(vectors, length, SPINNEY_VECTORS_MAGIC_, numbers, SPINNEY_NUMBERS_, &body)) != 0) return error;
    /* A file without cases would pass any model. */
    if (body.at == body.end || (uintptr_t)body.at & 3 || spinney_replay_rows_(0, body.at, body.end, numbers, passed)) return SPINNEY_MALFORMED;
    if (numbers[SPINNEY_ITS_FINGERPRINT_] != model->fingerprint) return SPINNEY_OTHER_MODEL;
    return spinney_replay_rows_(model, body.at, body.end, numbers, passed);
}

/* Pushes one sample, and writes any answer as the vectors have it. */
SPINNEY_INLINE_ int spinney_push_any_(spinney_stream *stream, const void *sample, int floats, uint32_t *answer, int *is_new) {
    size_t length = stream->model->channels;
    int32_t class_index;
    float value = 0.0f;
    int error;
    if (stream->model->classes) {
        error = floats ? spinney_push(stream, (const float *)sample, length, &class_index) : spinney_push_i16(stream, (const int16_t *)sample, length, &class_index);
        *answer = (uint32_t)class_index;
        *is_new = class_index != SPINNEY_NO_CLASS;
    } else {
        error = floats ? spinney_push_regress(stream, (const float *)sample, length, &value, is_new)
                       : spinney_push_regress_i16(stream, (const int16_t *)sample, length, &value, is_new);
        *answer = spinney_bits_(&value);
    }
    return error;
}

/* A recording says whether its samples are floats, counts its values, answers and features, and then has those.
 * With no stream, this only takes it off the front. */
SPINNEY_APART_ int spinney_replay_recording_(spinney_stream *stream, spinney_bytes_ *rest, uint32_t *passed) {
    spinney_at_ head = spinney_take_(rest, 4, 2), sample, answers, features;
    uint32_t values, answers_left, features_left, answer;
    unsigned channels, i;
    int floats, is_new, error;
    if (!head) return SPINNEY_MALFORMED;
    floats = spinney_u32_(head) != 0;
    sample = spinney_take_values_(rest, values = spinney_u32_(head + 4), floats);
    answers = spinney_take_(rest, answers_left = spinney_u32_(head + 8), 2);
    features = spinney_take_values_(rest, features_left = spinney_u32_(head + 12), 0);
    if (!sample || !answers || !features) return SPINNEY_MALFORMED;
    if (!stream) return 0;
    spinney_reset(stream);
    for (channels = stream->model->channels; values >= channels; values -= channels, sample += channels << (1 + floats)) {
        if ((error = spinney_push_any_(stream, sample, floats, &answer, &is_new)) != 0) return error;
        if (!is_new) continue;
        if (!answers_left-- || answer != spinney_u32_(answers)) return SPINNEY_MISMATCH;
        for (i = 0, answers += 4; i < stream->model->features; i++, features += 2) {
            if (!features_left-- || stream->features[i] != spinney_i16_(features)) return SPINNEY_MISMATCH;
        }
        ++*passed;
    }
    return answers_left ? SPINNEY_MISMATCH : 0;
}

/* The body is a whole file of vectors for the rows of features, and then the recordings. */
int spinney_replay_stream(spinney_stream *stream, const void *vectors, size_t length, uint32_t *passed) {
    uint32_t row_bytes, unwanted;
    spinney_bytes_ rest;
    spinney_at_ rows, first;
    int error;
    if (!passed) passed = &unwanted;
    *passed = 0;
    if (!stream->model || !SPINNEY_HAS_WINDOW_(stream->model)) return SPINNEY_NOT_LOADED;
    if ((error = spinney_open_vectors_(vectors, length, SPINNEY_STREAMS_MAGIC_, &row_bytes, 1, &rest)) != 0) return error;
    rows = spinney_take_(&rest, row_bytes, 0);
    first = rest.at;
    if (!rows || (uintptr_t)first & 3) return SPINNEY_MALFORMED;
    do error = spinney_replay_recording_(0, &rest, passed);
    while (!error && rest.at != rest.end);
    if (!error) error = spinney_replay(stream->model, rows, (size_t)row_bytes, passed);
    for (rest.at = first; !error && rest.at != rest.end;) error = spinney_replay_recording_(stream, &rest, passed);
    spinney_reset(stream);
    return error;
}

int spinney_update(spinney_model *model, const void *bytes, size_t length, uint32_t fingerprint, int16_t *storage, size_t storage_length) {
    spinney_model candidate;
    spinney_stream stream;
    size_t own, i;
    int error = spinney_load(&candidate, bytes, length);
    if (error) return error;
    if (candidate.fingerprint != fingerprint) return SPINNEY_OTHER_MODEL;
    own = (size_t)spinney_u32_((spinney_at_)bytes + 4);
    if (own == length) return SPINNEY_NO_VECTORS;
    if (SPINNEY_HAS_WINDOW_(&candidate)) {
        error = spinney_start(&stream, &candidate, storage, storage_length);
        if (!error) error = spinney_replay_stream(&stream, (spinney_at_)bytes + own, length - own, 0);
    } else {
        error = spinney_replay(&candidate, (spinney_at_)bytes + own, length - own, 0);
    }
    /* Volatile, or this becomes a call of memcpy. */
    for (i = 0; !error && i < sizeof candidate; i++) ((volatile uint8_t *)model)[i] = ((const uint8_t *)&candidate)[i];
    return error;
}
