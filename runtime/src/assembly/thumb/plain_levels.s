    push {r4-r6}
    lsls r3, r3, #1
    adds r0, r3
    adds r2, r3
    negs r3, r3             @ r3: the place, from the end of the row and of the levels
    movs r4, #0
    mov r12, r4             @ r12: the total
1:  ldm r1!, {r4}
    ldrsh r5, [r0, r3]
    lsls r5, r5, #8
    movs r6, #8
    subs r6, r4             @ A shift reads only the low byte, which is the exponent's.
    asrs r5, r6
    asrs r4, r4, #8
    subs r5, r4
    lsrs r4, r5, #12
    bne 3f
2:  strh r5, [r2, r3]
    add r12, r5
    adds r3, #2
    bne 1b
    mov r0, r12
    pop {r4-r6}
    bx lr
3:  asrs r5, r5, #31
    mvns r5, r5
    lsrs r5, r5, #20
    b 2b
