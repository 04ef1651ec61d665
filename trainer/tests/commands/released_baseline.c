/* By the baseline `old`, a row of ones must get SCORE, and learning that row must give `new`. */
#include <assert.h>
#include <string.h>

#include "model.h"
#include "spinney.h"

static uint32_t words[MODEL_BASELINE_WORDS];

static void restore(void) {
    memset(words, 255, sizeof words);
    memcpy(words, old, sizeof old);
}

int main(void) {
    spinney_model model;
    float row[MODEL_FEATURES];
    uint32_t score;
    for (int i = 0; i < MODEL_FEATURES; i++) row[i] = 1;

    restore();
    assert(model_is_baseline(words) && model_examine(row, words, NULL) == SCORE && model_rows_wanted(words) == 300);
    model_learn(row, words);
    assert(sizeof words == sizeof new && !memcmp(words, new, sizeof new));

    restore();
    assert(!spinney_load(&model, blob, sizeof blob) && !spinney_use_baseline(&model, old, sizeof old / 4));
    assert(!spinney_examine(&model, row, MODEL_FEATURES, &score, NULL) && score == SCORE);
    assert(spinney_learn(&model, row, MODEL_FEATURES, words, sizeof old / 4) && !memcmp(words, old, sizeof old));
    assert(!spinney_learn(&model, row, MODEL_FEATURES, words, MODEL_BASELINE_WORDS) && !memcmp(words, new, sizeof new));
    return 0;
}
