    push {r4-r7}
    movs r3, r0             @ r3: the activations, r2: their weights
    movs r4, r1             @ r4: the end
    movs r0, #0
    movs r1, #0
1:  .irp at, 0, 2, 4, 6
    ldrh r5, [r3, #\at]
    ldrh r6, [r2, #\at]
    lsrs r7, r6, #8
    muls r6, r5
    muls r7, r5
    adds r0, r6
    adds r1, r7
    .endr
    adds r2, #8
    adds r3, #8
    cmp r3, r4
    blo 1b
    lsls r2, r1, #8         @ No byte was masked, so the first sum holds the second too.
    subs r0, r2
    pop {r4-r7}
    bx lr
