/* Probes each part of its input, which is a length and so many bytes up to a whole word. */
#include <stdio.h>
#include <stdlib.h>

#include "probe.c"

int main(void) {
    uint32_t length, outcome[3];
    while (fread(&length, 4, 1, stdin) == 1) {
        /* No more than the part, so that a sanitizer sees a read past its end. */
        uint8_t *bytes = (uint8_t *)malloc(length), padding[4];
        if (fread(bytes, 1, length, stdin) != length || fread(padding, 1, -length % 4, stdin) != -length % 4) abort();
        probe(bytes, length, outcome);
        printf("[%u, %u, %u]\n", outcome[0], outcome[1], outcome[2]);
        free(bytes);
    }
    return 0;
}
