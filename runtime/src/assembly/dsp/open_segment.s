    .macro butterfly even, odd
    asr \even, \even, #15
    add \even, \even, \odd, asr #15
    asr \even, \even, #1
    sub \odd, \even, \odd, asr #15
    .endm
    push {r4-r11, lr}
    ldm r0, {r0, r2-r5}     @ r2: the turns
    movs r6, #1
    lsl r12, r6, r3
    add r0, r0, r12, lsl #2 @ r0: the end of the next places to write
    lsr r3, r12, #2
    addw r3, r3, #511       @ r3: where the next phase is
    lsr r12, r12, #1        @ r12: the bytes in a quarter of the segment
    adds r4, #14
    lsls r6, r4
    mul r11, r5, r6
    add r11, r11, #0xC000   @ Samples and taper are both negated, so that the taper fits 16 bits.
    rsb r10, r6, #0         @ A sample times r10, plus r11, has such a one in its top half.
    mov lr, #0xC000C000     @ lr: minus one, twice, in the table's units
1:  ldrb r8, [r2, r3]
    ldr r9, [r2, r8, lsl #2]
    mul r8, r8, r12
    add r8, r1, r8, lsr #6
    ldrsh r4, [r8]
    ldrsh r6, [r8, r12]
    ldrsh r5, [r8, r12, lsl #1]
    add r8, r12
    ldrsh r7, [r8, r12, lsl #1]
    .irp sample, r4, r5, r6, r7
    mla \sample, \sample, r10, r11
    .endr
    sadd16 r8, lr, r9
    ssub16 r9, lr, r9
    smultb r4, r4, r8
    smultb r5, r5, r9
    smultt r6, r6, r9
    smultt r7, r7, r8
    butterfly r4, r5
    butterfly r6, r7
    add r4, r6
    ubfx r4, r4, #1, #16
    subs r6, r4, r6
    uxth r6, r6
    asrs r5, r5, #1
    negs r8, r7
    pkhbt r7, r5, r7, lsl #15
    pkhbt r5, r5, r8, lsl #15
    stmdb r0!, {r4-r7}
    subs r3, #1
    cmp r3, #512
    bhs 1b
    pop {r4-r11, pc}
    .purgem butterfly
