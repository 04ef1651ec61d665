    push {r4-r7, lr}
    mov r3, r0              @ r3: the activations, r2: their weights
    mov r4, r1              @ r4: the end
    subs r5, r1, r0
    subs r5, #1
    movs r0, #0
    movs r1, #0
    lsls r5, r5, #28        @ The first turn takes what is over a multiple of sixteen.
    bcc 5f
    bpl 2f
    .irp label, 1, 2, 3, 4
\label: ldm r3!, {r5, r6}
    .irp pair, r5, r6
    ldr r7, [r2], #4
    uxtb16 lr, r7
    smlad r0, lr, \pair, r0
    uxtb16 lr, r7, ror #8
    smlad r1, lr, \pair, r1
    .endr
    .endr
    cmp r3, r4
    blo 1b
    pop {r4-r7, pc}
5:  bmi 3b
    b 4b
