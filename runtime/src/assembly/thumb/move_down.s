    lsls r2, r2, #1
    adds r2, r0
    subs r1, #4
    blo 2f
1:  .irp at, 0, 2, 4, 6
    ldrh r3, [r2, #\at]
    strh r3, [r0, #\at]
    .endr
    adds r2, #8
    adds r0, #8
    subs r1, #4
    bhs 1b
2:  adds r1, #4
    beq 4f
3:  ldrh r3, [r2]           @ The last few, one at a time.
    strh r3, [r0]
    adds r2, #2
    adds r0, #2
    subs r1, #1
    bne 3b
4:  bx lr
