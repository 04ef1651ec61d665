/* Spinney's C library. It loads a model.bin at run time, checks it, and predicts with the host's bits.
 *
 *     spinney_model model;
 *     int32_t class_index;
 *     if (spinney_load(&model, bytes, length) == 0 && spinney_classify(&model, row, 2, &class_index) == 0) ...
 *
 * It is C99 and C++, with no heap, no recursion, no writable statics and no need of a C library. A call that
 * gives an int gives 0, or one of the errors below. Names that end in an underscore are private. */
#ifndef SPINNEY_H
#define SPINNEY_H

#include <stddef.h>
#include <stdint.h>

/* The kinds of model. To leave some out, compile spinney.c with SPINNEY_KINDS as the sum of those to keep, such
 * as -DSPINNEY_KINDS=SPINNEY_PACKED+SPINNEY_WINDOWS. A model that needs another is SPINNEY_OTHER_KIND. */
#define SPINNEY_FIXED 1       /* trees of fixed-width nodes */
#define SPINNEY_PACKED 2      /* bit-packed trees */
#define SPINNEY_LINEAR 4
#define SPINNEY_REGULAR 8     /* trees of one shape */
#define SPINNEY_NETWORK 16
#define SPINNEY_REGIONS 32    /* anomaly detectors, and models that can say unknown */
#define SPINNEY_WINDOWS 64    /* models that take raw samples */
#define SPINNEY_SENTINELS 128 /* numbers that stand for a missing value, and sets of categories */
#define SPINNEY_CONVOLUTION 256
#define SPINNEY_ALL_KINDS 511

/* What a push writes while there is no new class. */
#define SPINNEY_NO_CLASS (-1)
/* A row whose score is above this is an anomaly. */
#define SPINNEY_THRESHOLD 256

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SPINNEY_OK,
    SPINNEY_MISALIGNED,       /* The bytes do not start at a multiple of four. */
    SPINNEY_MAGIC,            /* They are not this kind of file. */
    SPINNEY_VERSION,          /* The file needs a newer library. */
    SPINNEY_TRUNCATED,        /* The bytes end before the file does. */
    SPINNEY_CHECKSUM,         /* The file is damaged. */
    SPINNEY_MALFORMED,        /* The checksum matches, but the contents contradict each other. */
    SPINNEY_OTHER_KIND,       /* SPINNEY_KINDS leaves this kind of model out. */
    SPINNEY_OTHER_MODEL,      /* The fingerprint differs, or the baseline or the stream is another model's. */
    SPINNEY_ROW_LENGTH,       /* The row or the sample has the wrong number of values. */
    SPINNEY_TOO_MANY_CLASSES, /* There is not room for a number for each class. */
    SPINNEY_NOT_A_CLASSIFIER,
    SPINNEY_NOT_A_REGRESSOR,
    SPINNEY_NO_WINDOW,        /* The model takes rows, not samples. */
    SPINNEY_SMALL_STORAGE,    /* A stream's storage or a baseline is too small. */
    SPINNEY_NO_SCALE,         /* Training was not told what a count stands for, so samples must be floats. */
    SPINNEY_NO_REGION,        /* The model was trained without --anomaly or --unknown. */
    SPINNEY_MISMATCH,         /* A test vector's answer differs from the host's. */
    SPINNEY_NO_VECTORS,       /* The update ends after its model. */
    SPINNEY_NO_SUCH_CLASS,
    SPINNEY_NOT_LOADED        /* The model or the stream is all zeros, as it is after a refusal. */
};

/* A checked model. It points into its blob, which must stay as it is for as long as the model is used. */
typedef struct {
    /* Small fields first: a Cortex-M0 reaches only those in one instruction. */
    uint8_t layout_, output_, flags_, row_rules_, key_bytes_, leaf_bytes_, is_unusual_, vote_, are_plain_, frame_kind_;
    int8_t exponent_;
    uint16_t features; /* the length of a row */
    uint16_t classes;  /* 0 for a model that predicts a value */
    uint16_t channels; /* the length of a sample, or 0 for a model that takes rows */
    uint16_t window;   /* the samples in a window */
    uint16_t hop;      /* the samples from one decision to the next */
    uint16_t scores;   /* the numbers that an answer is made from */
    uint16_t width_, length_, advance_, intake_, intake_hop_, frame_, levels_, region_levels_;
    uint32_t fingerprint; /* a hash of the names and order of the features, categories and labels */
    uint32_t members_, words_, trees_end_, rule_words_, region_words_, centres_, scale_words_, event_words_, summed_, checksum_;
    const uint8_t *bias_, *shape_, *arrays_, *tables_, *rules_, *region_, *plan_, *scales_, *events_;
    const uint8_t *labels_, *labels_end_, *sections_, *sections_end_;
    const uint32_t *moves_;
} spinney_model;

#include "parts/state.h"

/* A model that takes one sample at a time. */
typedef struct {
    spinney_state_ state_;
    uint16_t quick_[2][2]; /* by type of answer and of value, how many of a window's samples have a quick way */
    uint16_t sums_;
    const spinney_model *model;
    int16_t *features; /* the last complete window's row, for spinney_probabilities_i16 and spinney_examine_i16 */
    int16_t *samples_, *votes_;
    void *scratch_, *carried_;
    uint32_t checksum_;
} spinney_stream;

/* Loading */

/* Checks a blob in place, in time linear in its size. It must start at a multiple of four, and bytes after its
 * end are ignored. A refusal leaves `model` all zeros. */
int spinney_load(spinney_model *model, const void *bytes, size_t length);

/* Takes a file from `trainer export --with-vectors`: loads it, compares its fingerprint, replays its test vectors,
 * and only then replaces `model`. A refusal leaves `model` as it was. A window model needs `storage` for the
 * test, as a stream does, and its streams must be started again. Other models take a null pointer and 0. */
int spinney_update(spinney_model *model, const void *bytes, size_t length, uint32_t fingerprint,
                   int16_t *storage, size_t storage_length);

/* A sentence in English for an error's code. */
const char *spinney_error_text(int error);

/* Rows. `length` counts values, and NaN is a missing one. Equal numbers give equal answers in either type. */

int spinney_classify(const spinney_model *model, const float *row, size_t length, int32_t *class_index);
int spinney_classify_i16(const spinney_model *model, const int16_t *row, size_t length, int32_t *class_index);

/* A model that was trained with --unknown writes NaN for a row that is unlike any in training. */
int spinney_regress(const spinney_model *model, const float *row, size_t length, float *value);
int spinney_regress_i16(const spinney_model *model, const int16_t *row, size_t length, float *value);

/* Writes the class, and model->classes probabilities to a place that has `room` for so many. */
int spinney_probabilities(const spinney_model *model, const float *row, size_t length, int32_t *class_index,
                          float *probabilities, size_t room);
int spinney_probabilities_i16(const spinney_model *model, const int16_t *row, size_t length, int32_t *class_index,
                              float *probabilities, size_t room);

/* Writes the model->scores numbers that the answer is made from. A linear model's are the bits of floats. */
int spinney_scores(const spinney_model *model, const float *row, size_t length, int32_t *scores, size_t room);
int spinney_scores_i16(const spinney_model *model, const int16_t *row, size_t length, int32_t *scores, size_t room);

/* Points at a class's label in the blob. It is UTF-8 with no zero at its end, so print it with "%.*s". */
int spinney_label(const spinney_model *model, int32_t class_index, const char **text, size_t *length);

/* Streams */

/* The least length of a stream's storage, or 0 for a model that takes rows. */
uint32_t spinney_storage_length(const spinney_model *model);
/* The samples a second that the model was trained at, or 0 if its blob does not say. */
float spinney_rate(const spinney_model *model);

/* The model and the storage must outlive the stream. A refusal leaves it with no model. Where windows overlap, up to
 * 512 places more than the least make it faster. */
int spinney_start(spinney_stream *stream, const spinney_model *model, int16_t *storage, size_t storage_length);
/* Forgets all samples and votes, as at the start of a recording. */
void spinney_reset(spinney_stream *stream);

/* Takes a value for each channel. It writes a class when a window is complete or, for a model of events, when a
 * gesture is certain, and else SPINNEY_NO_CLASS. A float is in the training data's units, and NaN repeats the
 * channel's last value. An int16_t is a count. */
int spinney_push(spinney_stream *stream, const float *sample, size_t length, int32_t *class_index);
int spinney_push_i16(spinney_stream *stream, const int16_t *sample, size_t length, int32_t *class_index);

/* The same for a model that predicts a value. `is_new` says whether it wrote one. */
int spinney_push_regress(spinney_stream *stream, const float *sample, size_t length, float *value, int *is_new);
int spinney_push_regress_i16(spinney_stream *stream, const int16_t *sample, size_t length, float *value, int *is_new);

/* The same for a block of samples one after another, such as a FIFO or DMA gives. `length` counts its values. A call takes
 * samples off the front until one gives an answer, and leaves `values` and `length` at the rest. Call it until `length` is 0. */
int spinney_push_block(spinney_stream *stream, const float **values, size_t *length, int32_t *class_index);
int spinney_push_block_i16(spinney_stream *stream, const int16_t **values, size_t *length, int32_t *class_index);
int spinney_push_block_regress(spinney_stream *stream, const float **values, size_t *length, float *value, int *is_new);
int spinney_push_block_regress_i16(spinney_stream *stream, const int16_t **values, size_t *length, float *value, int *is_new);

/* Anomalies */

/* Writes how strange the row is and, unless `cause` is null, the index of the feature that is furthest out. */
int spinney_examine(const spinney_model *model, const float *row, size_t length, uint32_t *score, int32_t *cause);
int spinney_examine_i16(const spinney_model *model, const int16_t *row, size_t length, uint32_t *score, int32_t *cause);

/* The length of the model's baseline, or 0 if it has no familiar region. */
size_t spinney_baseline_words(const spinney_model *model);

/* Learning in place: start a baseline, and show it rows of normal running. It is whole after every call. */
int spinney_start_baseline(const spinney_model *model, uint32_t *baseline, size_t words);
int spinney_learn(const spinney_model *model, const float *row, size_t length, uint32_t *baseline, size_t words);
int spinney_learn_i16(const spinney_model *model, const int16_t *row, size_t length, uint32_t *baseline, size_t words);

/* Writes how many more rows the baseline has to learn from. At 0 it has seen enough. */
int spinney_rows_wanted(const spinney_model *model, const uint32_t *baseline, size_t words, uint32_t *rows);

/* Has the model judge rows by a baseline, which must outlive it. It refuses one that is damaged or another model's. */
int spinney_use_baseline(spinney_model *model, const uint32_t *baseline, size_t words);

/* Self-tests */

/* Predicts every row of a model.vectors file, which is aligned as a blob is. Unless `passed` is null, it writes how
 * many cases had the host's bits before any that did not. */
int spinney_replay(const spinney_model *model, const void *vectors, size_t length, uint32_t *passed);
/* The same for the vectors of a window model. It resets the stream. */
int spinney_replay_stream(spinney_stream *stream, const void *vectors, size_t length, uint32_t *passed);

#ifdef __cplusplus
}
#endif

#endif
