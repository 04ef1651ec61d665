/* What CMSIS-DSP's transforms take from CMSIS-Core, which its source package lacks. Each name is its instruction. */
#include <arm_acle.h>
#include <stdint.h>

#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __WEAK
#define __ASM __asm__
#define __CLZ __builtin_clz

#ifdef __ARM_FEATURE_DSP
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __QADD16 __qadd16
#define __QSUB16 __qsub16
#define __QASX __qasx
#define __QSAX __qsax
#define __SHADD16 __shadd16
#define __SHSUB16 __shsub16
#define __SHASX __shasx
#define __SHSAX __shsax
#define __SMLAD __smlad
#define __SMLADX __smladx
#define __SMLSDX __smlsdx
#define __SMUAD __smuad
#define __SMUADX __smuadx
#define __SMUSD __smusd
#define __SMUSDX __smusdx
#define PACK(instruction, first, second, shift) \
    ({ uint32_t both; __asm__(instruction : "=r"(both) : "r"(first), "r"(second), "I"(shift)); both; })
#define __PKHBT(first, second, shift) PACK("pkhbt %0, %1, %2, lsl %3", first, second, shift)
#define __PKHTB(first, second, shift) ((shift) ? PACK("pkhtb %0, %1, %2, asr %3", first, second, (shift) ? (shift) : 1) : __PKHBT(second, first, 0))
#else
static inline int32_t __SSAT(int32_t value, uint32_t bits) {
    int32_t most = (int32_t)((1u << (bits - 1)) - 1);
    return value > most ? most : value < -most - 1 ? -most - 1 : value;
}
#endif
