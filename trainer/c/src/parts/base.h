/* What every part needs. A part asks for a model's numbers with SPINNEY_OF_, SPINNEY_WIDE_ and SPINNEY_AT_. The
 * library answers from a loaded blob, and a model's own header with constants, which specialise the code. */

#ifdef __GNUC__
#define SPINNEY_INLINE_ static inline __attribute__((always_inline, unused))
#define SPINNEY_APART_ static __attribute__((noinline, unused))
#define SPINNEY_ONLY_ __restrict
#define SPINNEY_ALIGNED_ __attribute__((aligned(4)))
#else
#define SPINNEY_INLINE_ static inline
#define SPINNEY_APART_ static
#define SPINNEY_ONLY_
#define SPINNEY_ALIGNED_
#endif

/* A score or a word of scratch space. In the library those may lie in a stream's array of int16_t. */
#if defined(SPINNEY_LIBRARY_) && defined(__GNUC__)
typedef int32_t __attribute__((may_alias)) spinney_work_;
#else
typedef int32_t spinney_work_;
#endif

/* Tables are little-endian bytes. Each core reads them in the way that keeps them in its flash. */
#if defined(SPINNEY_IN_FLASH_) && defined(__AVR__)
#include <avr/pgmspace.h>
#ifdef __AVR_HAVE_ELPM__
/* Flash is larger than a pointer reaches, so tables lie among the code and leave the near part to others. */
typedef uint32_t spinney_at_;
#define SPINNEY_TABLE_(name) __attribute__((section(".text." #name), aligned(2)))
#define SPINNEY_START_(table) __extension__ pgm_get_far_address(table)
#define SPINNEY_FLASH_(type, at) pgm_read_##type##_far(at)
#else
typedef const uint8_t *spinney_at_;
#define SPINNEY_TABLE_(name) PROGMEM
#define SPINNEY_START_(table) (table)
#define SPINNEY_FLASH_(type, at) pgm_read_##type(at)
#endif
SPINNEY_INLINE_ unsigned spinney_u8_(spinney_at_ at) { return SPINNEY_FLASH_(byte, at); }
SPINNEY_INLINE_ unsigned spinney_u16_(spinney_at_ at) { return SPINNEY_FLASH_(word, at); }
SPINNEY_INLINE_ uint32_t spinney_u32_(spinney_at_ at) { return SPINNEY_FLASH_(dword, at); }
#else
typedef const uint8_t *spinney_at_;
#define SPINNEY_START_(table) (table)
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
typedef uint16_t __attribute__((may_alias)) spinney_half_;
typedef uint32_t __attribute__((may_alias)) spinney_word_;
SPINNEY_INLINE_ uint32_t spinney_u32_(spinney_at_ at) { return *(const spinney_word_ *)(const void *)at; }
#if defined(SPINNEY_IN_FLASH_) && (defined(ESP8266) || defined(ARDUINO_ARCH_ESP8266) || defined(CONFIG_IDF_TARGET_ESP8266))
/* Constants go to RAM unless they ask for flash, which gives only whole words. */
#define SPINNEY_TABLE_(name) __attribute__((section(".irom.text." #name), aligned(4)))
SPINNEY_INLINE_ unsigned spinney_u16_(spinney_at_ at) {
    return *(const volatile spinney_word_ *)((uintptr_t)at & ~(uintptr_t)3) >> 8 * ((uintptr_t)at & 3) & 0xffff;
}
SPINNEY_INLINE_ unsigned spinney_u8_(spinney_at_ at) { return spinney_u16_(at) & 0xff; }
#else
#define SPINNEY_TABLE_(name) SPINNEY_ALIGNED_
SPINNEY_INLINE_ unsigned spinney_u8_(spinney_at_ at) { return *at; }
SPINNEY_INLINE_ unsigned spinney_u16_(spinney_at_ at) { return *(const spinney_half_ *)(const void *)at; }
#endif
#else
#define SPINNEY_TABLE_(name)
SPINNEY_INLINE_ unsigned spinney_u8_(spinney_at_ at) { return *at; }
SPINNEY_INLINE_ unsigned spinney_u16_(spinney_at_ at) { return at[0] | (unsigned)at[1] << 8; }
SPINNEY_INLINE_ uint32_t spinney_u32_(spinney_at_ at) { return spinney_u16_(at) | (uint32_t)spinney_u16_(at + 2) << 16; }
#endif
#endif

SPINNEY_INLINE_ int32_t spinney_i16_(spinney_at_ at) { return (int16_t)spinney_u16_(at); }

/* Floats are tested by their bits, which needs no FPU and which no compiler flag can change. */
SPINNEY_INLINE_ uint32_t spinney_bits_(const float *value) {
    union { float value; uint32_t bits; } both;
    both.value = *value;
    return both.bits;
}

SPINNEY_INLINE_ float spinney_float_(uint32_t bits) {
    union { float value; uint32_t bits; } both;
    both.bits = bits;
    return both.value;
}

SPINNEY_INLINE_ int spinney_is_nan_(uint32_t bits) {
    return bits << 1 > 0xff000000u;
}

/* An integer that orders as the float does. Both zeros give 0. */
SPINNEY_INLINE_ int32_t spinney_order_(uint32_t bits) {
    return (int32_t)(bits >> 31 ? 0x80000000u - bits : bits);
}

/* Hides a float from the optimiser, so that each step is rounded and none is fused or reordered. */
SPINNEY_INLINE_ float spinney_rounded_(float value) {
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__ volatile("" : "+t"(value));
    return value;
#elif defined(__GNUC__) && (defined(__arm__) || defined(__riscv) && !defined(__riscv_flen))
    /* GCC gives each volatile its own place on the stack, and a linear model has two for each weight. */
    __asm__ volatile("" : "+r"(value));
    return value;
#else
    volatile float stored = value;
    return stored;
#endif
}

/* Adds in 32 bits that wrap, which only a forged blob can make them do. */
SPINNEY_INLINE_ void spinney_add_to_(spinney_work_ *score, uint32_t amount) {
    *score = (int32_t)((uint32_t)*score + amount);
}

SPINNEY_INLINE_ int32_t spinney_within_(int32_t value, int32_t least, int32_t most) {
    return value < least ? least : value > most ? most : value;
}

/* GCC seldom finds the instructions that saturate by itself. */
SPINNEY_INLINE_ int16_t spinney_saturated_(int32_t value) {
#if defined(__GNUC__) && defined(__ARM_FEATURE_SAT)
    __asm__("ssat %0, #16, %1" : "=r"(value) : "r"(value));
    return (int16_t)value;
#else
    return (int16_t)(value == (int16_t)value ? value : (value >> 31) ^ 32767);
#endif
}

/* The nearest of 0 to `top`, which is a power of two less one. */
SPINNEY_INLINE_ uint32_t spinney_up_to_(int32_t value, uint32_t top) {
#if defined(__GNUC__) && defined(__ARM_FEATURE_SAT)
    if (top == 4095) {
        __asm__("usat %0, #12, %1" : "=r"(value) : "r"(value));
        return (uint32_t)value;
    }
#endif
    return (uint32_t)value <= top ? (uint32_t)value : ~(uint32_t)(value >> 31) & top;
}
