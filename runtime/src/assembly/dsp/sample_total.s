    mov r2, r0
    movs r0, #0
    mov r12, #0x10001
    lsls r3, r1, #29
    bne 3f
1:  .rept 4
    ldr r3, [r2], #4
    smlad r0, r3, r12, r0
    .endr
    subs r1, #8
    bne 1b
2:  asrs r1, r0, #31
    bx lr
3:  subs r1, #1             @ What is over a multiple of eight, one at a time from the end.
    ldrsh r3, [r2, r1, lsl #1]
    add r0, r3
    lsls r3, r1, #29
    bne 3b
    cmp r1, #0
    bne 1b
    b 2b
