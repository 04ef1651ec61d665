/* What the examples need of their board. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* The model.bin that the firmware was built with. */
extern const uint32_t built_in[], built_in_length;

/* Stands for a radio: reads one of the host's files, and gives the number of bytes that arrived. */
size_t receive(const char *name, void *slot, size_t room);

/* Stands for the sensors of a motor whose load keeps changing. It draws 0.8 A more than the one in motor.csv. */
void read_motor(float *rpm, float *amps);
/* From now on it draws another 0.4 A. */
void let_the_bearing_rub(void);

#endif
