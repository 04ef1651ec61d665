#include "board.h"

#include <stdio.h>

/* The first stack pointer, and newlib's start-up code. */
extern void _start(void);
const uintptr_t vectors[] __attribute__((section(".vectors"))) = {0x20010000, (uintptr_t)_start};

/* A blob must start at a multiple of four. */
__asm__(".pushsection .rodata\n"
        ".global built_in, built_in_length\n"
        ".balign 4\n"
        "built_in_length: .word 1f - built_in\n"
        "built_in: .incbin \"model.bin\"\n"
        "1: .popsection");

size_t receive(const char *name, void *slot, size_t room) {
    FILE *file = fopen(name, "rb");
    size_t length = file ? fread(slot, 1, room, file) : 0;
    if (file) fclose(file);
    return length;
}

static float extra_amps = 0.8f;

/* Between 0 and 1. It is not rand(), so that every C library gives the same run. */
static float draw(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) / 16777216.0f;
}

/* Nearly normal, with a deviation of 1. */
static float noise(void) {
    return 2.0f * (draw() + draw() + draw()) - 3.0f;
}

void read_motor(float *rpm, float *amps) {
    float load = draw();
    *rpm = 1000.0f + 2000.0f * load + 10.0f * noise();
    *amps = 2.0f + 6.0f * load + extra_amps + 0.03f * noise();
}

void let_the_bearing_rub(void) {
    extra_amps += 0.4f;
}
