/* Misuse gets an error, and an update replaces a model only when all is well. */
#include <stdio.h>
#include <string.h>

#include "rows.h"
#include "samples.h"
#include "spinney.h"

#define EXPECT(holds) if (!(holds)) return printf("line %d\n", __LINE__), 1

static uint32_t rows[8192], samples[32768], values[8192];

static size_t read_into(uint32_t *words, size_t room, const char *name) {
    FILE *file = fopen(name, "rb");
    size_t length = fread(words, 1, room, file);
    fclose(file);
    return length;
}

int main(void) {
    static spinney_model model;
    static spinney_stream stream;
    static int16_t storage[SAMPLES_STORAGE];
    size_t row_bytes = read_into(rows, sizeof rows, "rows.bin"), sample_bytes = read_into(samples, sizeof samples, "samples.bin"), length;
    float row[ROWS_FEATURES] = {0.0f, 9.0f}, sample[SAMPLES_CHANNELS] = {0.0f}, shares[2], value;
    int32_t class_index;
    uint32_t score;
    const char *label;

    EXPECT(spinney_classify(&model, row, 2, &class_index) == SPINNEY_NOT_LOADED);
    EXPECT(spinney_regress(&model, row, 0, &value) == SPINNEY_NOT_LOADED);
    EXPECT(spinney_push(&stream, sample, 3, &class_index) == SPINNEY_NOT_LOADED);
    EXPECT(spinney_load(&model, 0, 0) == SPINNEY_TRUNCATED);
    EXPECT(spinney_load(&model, (char *)rows + 2, 64) == SPINNEY_MISALIGNED);

    EXPECT(spinney_update(&model, rows, row_bytes, ROWS_FINGERPRINT, 0, 0) == 0);
    EXPECT(spinney_update(&model, rows, rows[1], ROWS_FINGERPRINT, 0, 0) == SPINNEY_NO_VECTORS);
    EXPECT(spinney_update(&model, samples, sample_bytes, ROWS_FINGERPRINT, 0, 0) == SPINNEY_OTHER_MODEL);
    EXPECT(spinney_update(&model, samples, sample_bytes, SAMPLES_FINGERPRINT, storage, SAMPLES_STORAGE - 1) == SPINNEY_SMALL_STORAGE);
    EXPECT(spinney_update(&model, values, read_into(values, sizeof values, "mismatched.bin"), ROWS_FINGERPRINT, 0, 0) == SPINNEY_MISMATCH);
    EXPECT(spinney_classify(&model, row, 2, &class_index) == 0 && class_index == ROWS_CLASS_C1);
    EXPECT(spinney_label(&model, class_index, &label, &length) == 0 && length == 2 && !memcmp(label, "c1", 2));
    EXPECT(spinney_label(&model, 2, &label, &length) == SPINNEY_NO_SUCH_CLASS);
    EXPECT(spinney_label(&model, SPINNEY_NO_CLASS, &label, &length) == SPINNEY_NO_SUCH_CLASS);
    EXPECT(spinney_classify(&model, row, 1, &class_index) == SPINNEY_ROW_LENGTH);
    EXPECT(spinney_probabilities(&model, row, 2, &class_index, shares, 1) == SPINNEY_TOO_MANY_CLASSES);
    EXPECT(spinney_regress(&model, row, 2, &value) == SPINNEY_NOT_A_REGRESSOR);
    EXPECT(spinney_examine(&model, row, 2, &score, 0) == SPINNEY_NO_REGION);
    EXPECT(spinney_start(&stream, &model, storage, SAMPLES_STORAGE) == SPINNEY_NO_WINDOW);

    EXPECT(spinney_update(&model, samples, sample_bytes, SAMPLES_FINGERPRINT, storage, SAMPLES_STORAGE) == 0);
    EXPECT(spinney_start(&stream, &model, storage, SAMPLES_STORAGE) == 0);
    EXPECT(spinney_push(&stream, sample, 2, &class_index) == SPINNEY_ROW_LENGTH);
    {
        const float *block = sample;
        length = 2;
        EXPECT(spinney_push_block(&stream, &block, &length, &class_index) == SPINNEY_ROW_LENGTH && block == sample && length == 2);
    }
    for (int time = 1; time <= SAMPLES_WINDOW; time++) {
        EXPECT(spinney_push(&stream, sample, 3, &class_index) == 0 && (class_index == SPINNEY_NO_CLASS) == (time < SAMPLES_WINDOW));
    }
    /* A stream that was not started again must not use its storage as another model's. */
    EXPECT(spinney_load(&model, values, read_into(values, sizeof values, "longer.bin")) == 0);
    EXPECT(spinney_push(&stream, sample, 3, &class_index) == SPINNEY_OTHER_MODEL);
    EXPECT(spinney_load(&model, rows, 20) == SPINNEY_TRUNCATED && spinney_classify(&model, row, 2, &class_index) == SPINNEY_NOT_LOADED);

    EXPECT(!strcmp(spinney_error_text(SPINNEY_NOT_LOADED), "no model is loaded") && !strcmp(spinney_error_text(-1), "no such error"));
    return 0;
}
