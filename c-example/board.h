/* What the example needs of its board. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* The model.bin that the firmware was built with. */
extern const uint32_t built_in[], built_in_length;

/* Stands for a radio: reads one of the host's files, and gives the number of bytes that arrived. */
size_t receive(const char *name, void *slot, size_t room);

#endif
