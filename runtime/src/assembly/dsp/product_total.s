    push {r4-r10, lr}
    add r2, r0, r2, lsl #1  @ r2, r3: the two channels
    mov r3, r0
    orr r4, r2, r3
    subs r12, r1, #8
    mov r0, #0
    mov r1, #0
    blo 3f
    lsls r4, r4, #30
    beq 2f
1:  .rept 4
    ldr r4, [r2], #4
    ldr r5, [r3], #4
    smlald r0, r1, r4, r5
    .endr
    subs r12, r12, #8
    bhs 1b
    b 3f
2:  ldm r2!, {r4-r7}        @ Aligned words can be loaded several at a time.
    ldm r3!, {r8-r10, lr}
    smlald r0, r1, r4, r8
    smlald r0, r1, r5, r9
    smlald r0, r1, r6, r10
    smlald r0, r1, r7, lr
    subs r12, r12, #8
    bhs 2b
3:  adds r12, r12, #8
    beq 5f
4:  ldrsh r4, [r2], #2      @ The last few, one at a time.
    ldrsh r5, [r3], #2
    smlal r0, r1, r4, r5
    subs r12, r12, #1
    bne 4b
5:  pop {r4-r10, pc}
