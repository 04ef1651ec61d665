/* Puts bytes through every call of the C library. probe.rs does the same with the Rust runtime. */
#include "spinney.h"

enum { MOST_VALUES = 80, MOST_STORAGE = 1800, MOST_BASELINE = 23 + 2 * 256, ROWS = 3, LEARNED = 10 };

static float floats[MOST_VALUES], shares[256];
static int16_t integers[MOST_VALUES], storage[MOST_STORAGE];
static int32_t scores[256];
static uint32_t baseline[MOST_BASELINE], digest, seed;

static void mix(uint32_t word) {
    digest = ((digest ^ word) + 1) * 16777619u;
    digest = digest << 15 | digest >> 17;
}

static void mix_float(float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, 4);
    mix(bits);
}

static void draw(size_t count) {
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525u + 1013904223u;
        integers[i] = (int16_t)((int32_t)(seed >> 23) - 256);
        floats[i] = (seed >> 18 & 31) ? (float)integers[i] / 2.0f : __builtin_nanf("");
    }
}

static void predict(const spinney_model *m, int whole, int is_linear) {
    size_t n = m->features;
    int32_t found = 0;
    uint32_t score = 0;
    float value = 0.0f;
    mix((uint32_t)(whole ? spinney_scores_i16(m, integers, n, scores, 256) : spinney_scores(m, floats, n, scores, 256)));
    for (unsigned i = 0; !is_linear && i < m->scores; i++) mix((uint32_t)scores[i]);
    mix((uint32_t)(whole ? spinney_regress_i16(m, integers, n, &value) : spinney_regress(m, floats, n, &value)));
    mix_float(value);
    mix((uint32_t)(whole ? spinney_probabilities_i16(m, integers, n, &found, shares, 256) : spinney_probabilities(m, floats, n, &found, shares, 256)));
    mix((uint32_t)found);
    for (unsigned i = 0; i < m->classes; i++) mix_float(shares[i]);
    /* A forged majority may end a walk early, so this class need only exist. */
    if (!(whole ? spinney_classify_i16(m, integers, n, &found) : spinney_classify(m, floats, n, &found)) && (uint32_t)found >= m->classes) __builtin_trap();
    found = 0;
    mix((uint32_t)(whole ? spinney_examine_i16(m, integers, n, &score, &found) : spinney_examine(m, floats, n, &score, &found)));
    mix(score);
    mix((uint32_t)found);
}

static void learn(spinney_model m, int is_linear) {
    size_t words = spinney_baseline_words(&m);
    uint32_t wanted = 0;
    if (spinney_start_baseline(&m, baseline, MOST_BASELINE)) return;
    for (int row = 0; row < LEARNED; row++) {
        draw(m.features);
        mix((uint32_t)spinney_learn(&m, floats, m.features, baseline, words));
        mix((uint32_t)spinney_learn_i16(&m, integers, m.features, baseline, words));
    }
    mix((uint32_t)spinney_rows_wanted(&m, baseline, words, &wanted));
    mix(wanted);
    for (size_t i = 0; i < words; i++) {
        mix(baseline[i]);
        if (i > 2) continue;
        baseline[i] ^= 1;
        mix((uint32_t)spinney_use_baseline(&m, baseline, words));
        baseline[i] ^= 1;
    }
    mix((uint32_t)spinney_use_baseline(&m, baseline, words - 1));
    mix((uint32_t)spinney_use_baseline(&m, baseline, words));
    predict(&m, 0, is_linear);
}

static void push(spinney_stream *stream) {
    const spinney_model *m = stream->model;
    int32_t found;
    float value;
    int is_new;
    for (unsigned time = 0; time < m->window + 8u; time++) {
        draw(m->channels);
        if (m->classes) mix((uint32_t)(time % 2 ? spinney_push_i16(stream, integers, m->channels, &found) : spinney_push(stream, floats, m->channels, &found)));
        else if (time % 2) mix((uint32_t)spinney_push_regress_i16(stream, integers, m->channels, &value, &is_new));
        else mix((uint32_t)spinney_push_regress(stream, floats, m->channels, &value, &is_new));
    }
    for (unsigned i = 0; i < m->features; i++) mix((uint32_t)stream->features[i]);
}

#ifdef __cplusplus
extern "C"
#endif
/* Writes the error of loading, that of replaying any vectors after the blob, and a digest of all answers. */
void probe(const uint8_t *bytes, size_t length, uint32_t *outcome) {
    spinney_model m;
    spinney_stream stream;
    uint32_t own, passed = 0;
    int is_linear, no_stream;
    outcome[1] = outcome[2] = digest = seed = 0;
    if ((outcome[0] = (uint32_t)spinney_load(&m, bytes, length)) != 0) return;
    is_linear = m.layout_ == 2;
    mix(m.fingerprint), mix(m.features), mix(m.classes), mix(m.channels), mix(m.window), mix(m.hop);
    mix(spinney_storage_length(&m));
    mix_float(spinney_rate(&m));
    for (int32_t class_index = 0; class_index < m.classes; class_index++) {
        const char *text = 0;
        size_t size = 0, ascii = 0;
        spinney_label(&m, class_index, &text, &size);
        while (ascii < size && !(text[ascii] & 0x80)) ascii++;
        for (size_t i = 0; ascii == size && i < size; i++) mix((uint32_t)text[i]);
    }
    if (m.features <= MOST_VALUES) {
        for (int row = 0; row < ROWS; row++) draw(m.features), predict(&m, 0, is_linear), predict(&m, 1, is_linear);
        learn(m, is_linear);
    }
    /* One place in, so that the library has to align its scratch space. */
    mix((uint32_t)(no_stream = spinney_start(&stream, &m, storage + 1, MOST_STORAGE - 1)));
    if (!no_stream) push(&stream);
    __builtin_memcpy(&own, bytes + 4, 4);
    if (own < length) {
        outcome[1] = (uint32_t)(no_stream ? spinney_replay(&m, bytes + own, length - own, &passed) : spinney_replay_stream(&stream, bytes + own, length - own, &passed));
        if (!outcome[1] || outcome[1] == SPINNEY_MISMATCH) mix(passed);
    }
    outcome[2] = digest;
}
