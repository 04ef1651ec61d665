/* Offers bytes to `spinney_update`, for firmware that expects their own fingerprint. */
#include "spinney.h"

int update(const uint8_t *bytes, size_t length) {
    static int16_t storage[1800];
    spinney_model model;
    int error = spinney_load(&model, bytes, length);
    return error ? error : spinney_update(&model, bytes, length, model.fingerprint, storage, 1800);
}
