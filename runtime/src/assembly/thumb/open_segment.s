    .macro lifted sample
    ldrsh \sample, [r4, r2]
    add \sample, r10
    lsls \sample, r1
    asrs \sample, \sample, #2
    .endm
    .macro butterfly even, odd
    adds \even, \odd
    asrs \even, \even, #1
    subs \odd, \even, \odd
    .endm
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4-r7}
    ldm r0, {r0, r3-r6}     @ r0: the next place to write
    mov r8, r3              @ r8: the turns
    movs r2, #1
    lsls r7, r2, #14
    mov r12, r7             @ r12: one, in the table's units
    lsrs r7, r7, #5
    adds r7, r3
    mov r11, r7             @ r11: the next phase
    lsls r2, r4
    lsls r7, r2, #2
    adds r7, r0
    mov lr, r7              @ lr: the end
    lsrs r2, r2, #1         @ r2: the bytes in a quarter of the segment
    subs r1, r2
    mov r9, r1              @ r9: the samples, less a quarter
    movs r1, r5             @ r1: the lift
    negs r6, r6
    mov r10, r6             @ r10: the mean, negated
1:  mov r3, r11
    ldrb r4, [r3]
    adds r3, #1
    mov r11, r3
    lsls r3, r4, #2
    add r3, r8
    ldr r7, [r3]
    muls r4, r2
    lsrs r4, r4, #6
    add r4, r9
    lifted r3               @ The first quarter's sample, times one less the cosine.
    uxth r5, r7
    mov r6, r12
    subs r6, r5
    muls r3, r6
    asrs r3, r3, #15
    adds r4, r2
    adds r4, r2
    lifted r6               @ The third's, times one plus the cosine.
    add r5, r12
    muls r6, r5
    asrs r6, r6, #15
    butterfly r3, r6
    subs r4, r2
    lifted r5               @ The second's, times one plus the sine.
    lsrs r7, r7, #16
    add r7, r12
    muls r5, r7
    asrs r5, r5, #15
    adds r4, r2
    adds r4, r2
    lifted r4               @ The fourth's, times one less the sine.
    negs r7, r7
    add r7, r12
    add r7, r12
    muls r4, r7
    asrs r4, r4, #15
    butterfly r5, r4
    adds r3, r5
    asrs r3, r3, #1
    add r3, r12             @ Real parts are kept raised.
    subs r5, r3, r5
    asrs r6, r6, #1
    add r6, r12
    asrs r7, r4, #1
    lsls r7, r7, #16
    adds r7, r6
    negs r4, r4
    asrs r4, r4, #1
    lsls r4, r4, #16
    adds r4, r6
    stm r0!, {r3-r5, r7}
    cmp r0, lr
    bne 1b
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
    .purgem lifted
    .purgem butterfly
