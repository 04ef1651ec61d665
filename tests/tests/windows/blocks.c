/* Pushes a recording to a header one sample at a time, and in blocks to the header and to the library. */
#include <stdio.h>
#include <string.h>

#include "spinney.h"

#define EXPECT(holds) if (!(holds)) return printf("line %d\n", __LINE__), 1
#define SAMPLES 1300

static float floats[3 * SAMPLES];
static int16_t counts[3 * SAMPLES], storage[8192];
static uint32_t blob[65536];

static size_t read_into(void *place, size_t room, const char *name) {
    FILE *file = fopen(name, "rb");
    size_t length = fread(place, 1, room, file);
    fclose(file);
    return length;
}

/* `from_library` is a push that says whether it wrote `loaded`. Blocks grow from one sample on. */
#define COMPARE(name, type, values, suffix, answer_type, from_library) { \
    static name##_stream single, blocks; \
    size_t start, size, time = 0, decisions = 0; \
    answer_type expected, found, loaded; \
    EXPECT(!spinney_load(&model, blob, read_into(blob, sizeof blob, #name)) && !spinney_start(&stream, &model, storage, 8192)); \
    for (start = 0, size = 1; start + size <= SAMPLES; start += size, size += 1 + size / 2) { \
        const type *own = values + 3 * start, *other = own; \
        size_t count = size, length = 3 * size; \
        for (; name##_push_block##suffix(&blocks, &own, &count, &found); decisions++) { \
            while (!name##_push##suffix(&single, values + 3 * time++, &expected)) {} \
            EXPECT(own == values + 3 * time && !memcmp(&found, &expected, sizeof found) && !memcmp(blocks.features, single.features, sizeof single.features)); \
            EXPECT((from_library) && other == own && !memcmp(&loaded, &expected, sizeof loaded) && !memcmp(stream.features, single.features, sizeof single.features)); \
        } \
        EXPECT(!(from_library) && !error && !count && !length); \
        while (time < start + size) EXPECT(!name##_push##suffix(&single, values + 3 * time++, &expected)); \
    } \
    EXPECT(decisions); \
}
#define COMPARE_CLASSES(name, type, values, suffix) \
    COMPARE(name, type, values, suffix, int32_t, !(error = spinney_push_block##suffix(&stream, &other, &length, &loaded)) && loaded != SPINNEY_NO_CLASS)
#define COMPARE_VALUES(name, type, values, suffix) \
    COMPARE(name, type, values, suffix, float, !(error = spinney_push_block_regress##suffix(&stream, &other, &length, &loaded, &is_new)) && is_new)

int main(void) {
    static spinney_model model;
    static spinney_stream stream;
    int error, is_new, i;
    EXPECT(read_into(floats, sizeof floats, "recording") == sizeof floats);
    for (i = 0; i < 3 * SAMPLES; i++) counts[i] = floats[i] == floats[i] ? (int16_t)(floats[i] * 3000) : 0;
    /* Each model */
    return 0;
}
