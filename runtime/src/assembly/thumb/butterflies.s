    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4-r7}
    ldm r0, {r0, r2, r3}    @ r0: the even place
    mov lr, r2              @ lr: the turn
    movs r4, #4
    lsls r4, r3
    adds r4, r0
    mov r12, r4             @ r12: the end
    movs r4, #1
    lsls r5, r4, #14
    mov r9, r5              @ r9: what real parts are raised by, and r8: its negative
    negs r6, r5
    mov r8, r6
    lsls r5, r5, #1
    mov r10, r5             @ r10: the bit that halving moves from one part into the other
    lsls r2, r4, #9
    lsrs r2, r1
    adds r3, r1, #1
    push {r0, r2, r3}       @ The start, the bytes from turn to turn, and the next stage.
    lsls r4, r3
    lsls r1, r4, #1         @ r1: the bytes from an even place to its odd one, and r11: twice that
    lsls r4, r4, #2
    mov r11, r4
4:  ldr r5, [r0, r1]        @ The first turn is by nothing, and its numbers are real.
    ldr r6, [r0]
    adds r6, r5
    lsrs r6, r6, #1
    str r6, [r0]
    subs r6, r5
    add r6, r9
    str r6, [r0, r1]
    add r0, r11
    cmp r0, r12
    blo 4b
    b 3f
1:  mov r3, lr
    ldr r3, [r3]
    sxth r2, r3             @ r2: the cosine, r3: the sine less it, r4: the sine plus it
    asrs r3, r3, #16
    adds r4, r3, r2
    subs r3, r2
2:  .rept 2
    ldr r5, [r0, r1]
    asrs r6, r5, #16
    uxth r5, r5
    add r5, r8
    adds r7, r5, r6         @ Three multiplies give the same integers as four.
    muls r7, r2
    muls r6, r3
    muls r5, r4
    adds r6, r7
    subs r5, r7, r5
    asrs r6, r6, #14
    asrs r5, r5, #14
    lsls r5, r5, #16
    adds r5, r6
    ldr r6, [r0]            @ Both parts are added and halved at once.
    adds r6, r5
    add r6, r9
    asrs r6, r6, #1
    mov r7, r10
    bics r6, r7
    str r6, [r0]
    subs r6, r5
    str r6, [r0, r1]
    add r0, r11
    .endr
    cmp r0, r12
    blo 2b
3:  mov r5, r12
    subs r5, r0, r5
    adds r5, #4
    ldr r0, [sp]
    adds r0, r5
    ldr r6, [sp, #4]
    add lr, r6
    cmp r5, r1
    bne 1b
    add sp, #8
    pop {r0, r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
