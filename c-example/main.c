/* Starts with a built-in model, and is offered four updates. It takes the good one and survives the others. */
#include <stdio.h>

#include "board.h"
#include "model.h"
#include "spinney.h"

static spinney_model model;
/* An update goes to the slot that is not in use. On a device these are two pages of flash. */
static uint32_t slots[2][1024];
static int free_slot;

static int offer(const char *name) {
    size_t length = receive(name, slots[free_slot], sizeof slots[0]);
    /* Verify your signature of these bytes here. */
    int error = spinney_update(&model, slots[free_slot], length, MODEL_FINGERPRINT, NULL, 0);
    if (!error) free_slot = !free_slot;
    return error;
}

static int report(void) {
    float row[MODEL_FEATURES];
    int32_t class_index;
    const char *label;
    size_t length;
    int error;
    row[MODEL_FEATURE_TEMPERATURE] = 85.0f;
    row[MODEL_FEATURE_RPM] = 2400.0f;
    error = spinney_classify(&model, row, MODEL_FEATURES, &class_index);
    if (!error) error = spinney_label(&model, class_index, &label, &length);
    if (!error) printf("  a hot fan at full speed is %.*s\n", (int)length, label);
    return error;
}

int main(void) {
    static const char *const updates[] = {"good.bin", "half-written.bin", "damaged.bin", "other-sensors.bin"};
    int error = spinney_load(&model, built_in, built_in_length);
    printf("built-in model: %s\n", error ? spinney_error_text(error) : "loaded");
    if (error || report()) return 1;
    for (size_t i = 0; i < sizeof updates / sizeof updates[0]; i++) {
        error = offer(updates[i]);
        printf("%s: %s\n", updates[i], error ? spinney_error_text(error) : "taken");
        if (report()) return 1;
    }
    return 0;
}
