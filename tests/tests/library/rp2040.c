/* Float routines with the rules of the RP2040's ROM: a subnormal is zero, and a NaN is an infinity. */
#include <stdint.h>

static float plain(float value) {
    union { float value; uint32_t bits; } number = {value};
    uint32_t exponent = number.bits >> 23 & 0xFF;
    if (exponent == 0 || exponent == 0xFF) number.bits &= 0xFF800000u;
    return number.value;
}

float rp2040_fadd(float a, float b) { return plain(plain(a) + plain(b)); }
float rp2040_fsub(float a, float b) { return plain(plain(a) - plain(b)); }
float rp2040_fmul(float a, float b) { return plain(plain(a) * plain(b)); }
float rp2040_fdiv(float a, float b) { return plain(plain(a) / plain(b)); }
