    .macro two weights, pair, first, second
    smlad \first, \weights, \pair, \first
    sxtb16 \weights, \weights, ror #8
    smlad \second, \weights, \pair, \second
    .endm
    push {r2, r4-r11, lr}
    ldm r0, {r0, r2, r3}    @ r0: the activations, r1: their weights, r2: the end
    negs r8, r3             @ Only the first and the third unit's weights are too high.
    mov r9, #0
    mov r10, r8
    mov r11, #0
    subs r3, r2, r0
    lsls r3, r3, #28        @ The first turn takes what is over a multiple of sixteen.
    bcs 5f
    bmi 4f
    .irp label, 1, 2, 3, 4
\label: ldm r0!, {r3, r12}
    ldm r1!, {r4-r7}
    two r4, r3, r8, r9
    two r5, r3, r10, r11
    two r6, r12, r8, r9
    two r7, r12, r10, r11
    .endr
    cmp r0, r2
    bne 1b
    sub r8, r8, r9, lsl #8  @ No byte was masked, so each first sum holds the second too.
    sub r10, r10, r11, lsl #8
    ldr r2, [sp]
    stm r2, {r8-r11}
    mov r0, r1
    pop {r2, r4-r11, pc}
5:  bmi 2b
    b 3b
    .purgem two
