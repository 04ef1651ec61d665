    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    push {r4, r5}
    ldm r0, {r0, r2, r3}    @ r0: the even place
    mov lr, r2              @ lr: the turn
    movs r1, #2
    lsls r4, r1, #9
    lsrs r4, r3
    mov r9, r4              @ r9: the bytes from turn to turn
    lsls r4, r1, #13
    negs r4, r4
    mov r8, r4              @ r8: what lowers a real part again
    lsls r1, r3             @ r1: the bytes from an even place to its odd one
    adds r4, r0, r1
    mov r12, r4             @ r12: the end
    movs r2, #0             @ r2: the total
1:  mov r3, lr
    ldr r3, [r3]
    add lr, r9
    sxth r4, r3
    asrs r3, r3, #16
    ldr r5, [r0, r1]
    asrs r6, r5, #16
    uxth r5, r5
    add r5, r8
    movs r7, r5
    muls r7, r4
    muls r5, r3
    muls r3, r6
    muls r6, r4
    adds r7, r3
    subs r6, r5
    asrs r7, r7, #14
    asrs r6, r6, #14
    ldr r3, [r0]
    uxth r4, r3
    add r4, r8
    asrs r3, r3, #16
    adds r7, r4
    adds r6, r3
    .irp part, r6, r7
    asrs \part, \part, #1
    muls \part, \part
    adds r2, \part
    .endr
    stm r0!, {r2}
    cmp r0, r12
    bne 1b
    pop {r4, r5}
    mov r8, r4
    mov r9, r5
    pop {r4-r7, pc}
