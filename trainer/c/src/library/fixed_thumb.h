/* `spinney_walk_simple_` for float keys and a row of floats as they are, in the Thumb of any Cortex-M. It needs every
 * register, which no compiler gives at each level of optimisation, so it saves them itself. */

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && defined(__ARMEL__)
#if __ARM_ARCH_PROFILE == 'M'
#define SPINNEY_WALKS_IN_THUMB_

/* r0 head, r1 row, r2 value, r3 threshold or link, r4 minus 4, r5 the tree's weight, r6 scores, r7 the place of a head,
 * r8 infinity, r9 a sign, r10 the size of a leaf, r11 majority, r12 the first head, lr the size of a node with one leaf.
 * Comparing infinity with a value carries if that is positive, overflows if it is negative, and does neither for NaN. */
SPINNEY_INLINE_ void spinney_walk_in_thumb_(const spinney_model *m, const void *floats, spinney_work_ *scores, int32_t majority) {
    const uint32_t numbers[] = {0xfffffffcu, (uint32_t)m->shape_ + 8, (uint32_t)scores, m->leaf_bytes_, (uint32_t)majority, (uint32_t)m->arrays_ + 4};
    register const uint32_t *job __asm__("r0") = numbers;
    register const void *row __asm__("r1") = floats;
    __asm__ volatile(
        ".syntax unified\n"
        "    push {r4-r7, lr}; mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; push {r4-r7}\n"
        "    ldm r0!, {r4-r6}; ldm r0!, {r2, r3, r7}; mov r10, r2; mov r11, r3; mov r12, r7\n"
        "    ands r2, r4; adds r2, #8; mov lr, r2\n"
        "    movs r0, #255; lsls r0, r0, #23; mov r8, r0; lsls r0, r0, #8; mov r9, r0\n"
        "    movs r3, #0; b 30f\n"
        /* An ordinary node: NaN, a negative value, going left, the test, and going right. */
        "10: ldrb r0, [r7]; lsrs r0, r0, #1; bcc 14f; b 12f\n"
        "11: bvc 10b; add r2, r9; cmn r2, r3; ble 14f\n"
        "12: ldm r7!, {r0, r3}; ldrh r0, [r7]; lsrs r0, r0, #2; bcs 20f\n"
        "13: ldr r2, [r1, r0]; cmp r8, r2; bcc 11b; cmp r2, r3; blt 12b\n"
        "14: ldrh r3, [r7, #2]\n"
        "15: adds r7, r7, r3; ldr r3, [r7, r4]; ldrh r0, [r7]; lsrs r0, r0, #2; bcc 13b\n"
        /* A special one, whose head now ends in the bits for a right and a left leaf: the test, and going right. */
        "20: lsrs r2, r0, #2; lsls r2, r2, #2; ldr r2, [r1, r2]; cmp r8, r2; bcc 23f; cmp r2, r3; blt 24f\n"
        "21: lsls r0, r0, #31; bls 25f; add r7, r10\n"
        /* A leaf. This loads the weight with the score, and the next root, or past the last tree the first node. */
        "26: ldm r5!, {r2, r3}; mov r0, r10; cmp r0, #2; bhs 27f\n"
        "    ldrb r0, [r7, #2]; lsls r0, r0, #2; uxth r2, r2; ldr r7, [r6, r0]; adds r7, r7, r2; str r7, [r6, r0]\n"
        "    cmp r7, r11; bgt 31f\n"
        "30: mov r7, r12; cmp r5, r7; blo 15b; b 31f\n"
        /* The rest of a special node: NaN, a negative value, going left, and going to a leaf or on to the next node. */
        "22: ldrb r2, [r7]; lsrs r2, r2, #1; bcc 21b; b 24f\n"
        "23: bvc 22b; add r2, r9; cmn r2, r3; ble 21b\n"
        "24: lsrs r0, r0, #1\n"
        "25: bcs 26b; mov r3, lr; b 15b\n"
        /* A number of 32 or of 16 bits. */
        "28: ldrh r7, [r7, #4]; lsls r7, r7, #16; orrs r0, r7; b 29f\n"
        "27: ldrh r0, [r7, #2]; bhi 28b; sxth r0, r0\n"
        "29: uxth r7, r2; muls r0, r7, r0; lsrs r2, r2, #16; lsls r2, r2, #2; ldr r7, [r6, r2]; adds r7, r7, r0; str r7, [r6, r2]\n"
        "    mov r7, r12; cmp r5, r7; blo 15b\n"
        "31: pop {r4-r7}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7; pop {r4-r7}; pop {r0}; mov lr, r0\n"
        : "+l"(job)
        : "l"(row)
        : "r2", "r3", "r12", "cc", "memory");
}
#endif
#endif
