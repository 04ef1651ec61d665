    add r2, r0, r2, lsl #1
    subs r1, #8
    blo 2f
1:  .rept 4
    ldr r3, [r2], #4
    str r3, [r0], #4
    .endr
    subs r1, #8
    bhs 1b
2:  adds r1, #8
    beq 4f
3:  ldrh r3, [r2], #2       @ The last few, one at a time.
    strh r3, [r0], #2
    subs r1, #1
    bne 3b
4:  bx lr
