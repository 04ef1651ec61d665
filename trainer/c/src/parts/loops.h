/* On a Cortex-M the innermost loops are in assembly, unless SPINNEY_PORTABLE is defined. Each has a portable version
 * beside it, which says what it does. */

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(__ARM_BIG_ENDIAN) && !defined(SPINNEY_PORTABLE)
#define SPINNEY_THUMB_
#if defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED)
#define SPINNEY_DSP_
#endif
/* A compiler must add no code of its own to such a function. */
#ifdef __has_attribute
#if __has_attribute(no_stack_protector)
#define SPINNEY_LOOP_ static __attribute__((naked, noinline, unused, no_instrument_function, no_stack_protector))
#endif
#endif
#ifndef SPINNEY_LOOP_
#define SPINNEY_LOOP_ static __attribute__((naked, noinline, unused, no_instrument_function))
#endif
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define SPINNEY_ASSEMBLE_(text) __asm__(".syntax unified\nbti\n" text)
#else
#define SPINNEY_ASSEMBLE_(text) __asm__(".syntax unified\n" text)
#endif
/* Marks an argument that only the assembly reads. */
#define SPINNEY_READ_ __attribute__((unused))
#else
#define SPINNEY_LOOP_ SPINNEY_APART_
#define SPINNEY_READ_
#endif
