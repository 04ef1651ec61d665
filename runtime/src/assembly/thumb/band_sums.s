    .macro loop fold
1:  ldrsh r6, [r0, r2]
    ldrsh r7, [r1, r2]
    \fold r6, r7
    ldrsb r7, [r4, r5]
    muls r7, r6
    add r12, r7
    ldrsb r7, [r3, r5]
    muls r7, r6
    add lr, r7
    add r5, r8
    uxtb r5, r5
    adds r2, #2
    bne 1b
    .endm
    push {r4-r7, lr}
    mov r4, r8
    push {r4}
    mov r8, r2              @ r8: the step
    movs r6, r2
    muls r6, r1
    lsls r1, r1, #1
    negs r2, r1             @ r2: the place, from the end of each half
    adds r0, r1
    adds r1, r0
    movs r4, #64
    adds r4, r3             @ r3: the sines, r4: the cosines
    movs r5, #0             @ r5: the phase
    mov r12, r5
    mov lr, r5
    lsls r6, r6, #24
    bmi 2f
    loop adds
    b 3f
2:  loop subs
3:  mov r0, r12
    mov r1, lr
    pop {r4}
    mov r8, r4
    pop {r4-r7, pc}
    .purgem loop
