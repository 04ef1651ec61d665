    push {r4-r6}
    lsls r2, r2, #1
    adds r2, r0             @ r2, r3: the two channels
    movs r3, r0
    lsls r4, r1, #1
    subs r4, #2             @ r4: the place in both
    movs r0, #0
    movs r1, #0
    lsls r5, r4, #30
    bpl 2f                  @ An odd count starts with half a turn.
    .irp label, 1, 2
\label: ldrsh r5, [r2, r4]
    ldrsh r6, [r3, r4]
    muls r5, r6
    asrs r6, r5, #31
    adds r0, r5
    adcs r1, r6
    subs r4, #2
    .endr
    bpl 1b
    pop {r4-r6}
    bx lr
