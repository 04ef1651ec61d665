    mov r2, r0
    movs r0, #0
    mov r12, #0x10001
    lsls r3, r1, #29
    bne 3f
1:  .rept 4
    ldr r3, [r2], #4
    smlad r0, r3, r12, r0
    .endr
    subs r1, #8
    bne 1b
    asrs r1, r0, #31
    bx lr
3:  itttt mi                @ What is over a multiple of eight: four, two and one.
    ldrmi r3, [r2], #4
    smladmi r0, r3, r12, r0
    ldrmi r3, [r2], #4
    smladmi r0, r3, r12, r0
    lsls r3, r1, #31
    itt cs
    ldrcs r3, [r2], #4
    smladcs r0, r3, r12, r0
    itt mi
    ldrshmi r3, [r2], #2
    addmi r0, r3
    bics r1, r1, #7
    bne 1b
    asrs r1, r0, #31
    bx lr
