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
