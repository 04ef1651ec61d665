/* A detector from the lab meets a motor that draws more current. It learns that motor in place, and then finds a fault. */
#include <stdio.h>

#include "board.h"
#include "detector.h"

#define READINGS 1000

/* It is whole after every call, so firmware may copy it to flash at any time. */
static uint32_t baseline[DETECTOR_BASELINE_WORDS];

static void read_row(float row[DETECTOR_FEATURES]) {
    read_motor(&row[DETECTOR_FEATURE_RPM], &row[DETECTOR_FEATURE_AMPS]);
}

static void learn(void) {
    float row[DETECTOR_FEATURES];
    int count = 0;
    detector_start_baseline(baseline);
    while (detector_rows_wanted(baseline) > 0) {
        read_row(row);
        /* A glitch, which the baseline passes over. */
        if (++count == 100) row[DETECTOR_FEATURE_AMPS] = 999.0f;
        detector_learn(row, baseline);
    }
    printf("learned in place from %d readings\n", count);
}

static void watch(const char *name, const uint32_t *by) {
    float row[DETECTOR_FEATURES];
    int alarms = 0, from_amps = 0;
    for (int i = 0; i < READINGS; i++) {
        int32_t cause;
        read_row(row);
        if (detector_examine(row, by, &cause) > DETECTOR_THRESHOLD) alarms++, from_amps += cause == DETECTOR_FEATURE_AMPS;
    }
    printf("%s: %d alarms in %d readings, %d of them from amps\n", name, alarms, READINGS, from_amps);
}

int main(void) {
    watch("healthy, as trained", NULL);
    learn();
    if (!detector_is_baseline(baseline)) return 1;
    watch("healthy, by the baseline", baseline);
    let_the_bearing_rub();
    watch("rubbing, by the baseline", baseline);
    return 0;
}
