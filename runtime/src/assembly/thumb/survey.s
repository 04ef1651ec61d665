    push {r4-r6}
    movs r3, r0
    lsls r4, r1, #1
    subs r4, #2             @ r4: the place
    movs r0, r2             @ r0: the least, r5: the greatest
    movs r5, r2
    movs r1, #0             @ r1: the samples above the level
1:  ldrsh r6, [r3, r4]
    cmp r6, r2
    bgt 3f
    cmp r6, r0
    blt 2f
    subs r4, #2
    bpl 1b
    b 5f
2:  movs r0, r6
    subs r4, #2
    bpl 1b
    b 5f
3:  adds r1, #1
    cmp r6, r5
    bgt 4f
    subs r4, #2
    bpl 1b
    b 5f
4:  movs r5, r6
    subs r4, #2
    bpl 1b
5:  uxth r0, r0
    lsls r5, r5, #16
    orrs r0, r5
    pop {r4-r6}
    bx lr
