    lsls r1, r1, #1         @ r1: the bytes that are left
    movs r2, r0
    movs r0, #0
    lsls r3, r1, #30
    bmi 2f                  @ An odd count starts with half a turn.
1:  subs r1, #2
    ldrsh r3, [r2, r1]
    add r0, r3
2:  subs r1, #2
    ldrsh r3, [r2, r1]
    add r0, r3
    bne 1b
    asrs r1, r0, #31
    bx lr
