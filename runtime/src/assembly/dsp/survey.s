    .macro widen            @ Each half of r3 is a least, and each half of r4 a greatest.
    ssub16 lr, r6, r3
    sel r3, r3, r6
    ssub16 lr, r6, r4
    sel r4, r6, r4
    .endm
    .macro take             @ Each half of r5 counts the samples above the level.
    widen
    ssub16 lr, r2, r6
    sel lr, r12, r7
    add r5, lr
    .endm
    push {r4-r7, lr}
    pkhbt r2, r2, r2, lsl #16
    mov r3, r2
    mov r4, r2
    movs r5, #0
    mov r12, #0
    mov r7, #0x10001
    subs r1, #8
    blo 2f
1:  .rept 4
    ldr r6, [r0], #4
    take
    .endr
    subs r1, #8
    bhs 1b
2:  adds r1, #8
    beq 4f
3:  ldrh r6, [r0], #2       @ The last few, each beside the level, which changes nothing.
    pkhbt r6, r6, r2
    take
    subs r1, #1
    bne 3b
4:  .irp halves, r3, r4
    ror r6, \halves, #16
    widen
    .endr
    pkhbt r0, r3, r4
    lsrs r1, r5, #16
    uxtah r1, r1, r5
    pop {r4-r7, pc}
    .purgem widen
    .purgem take
