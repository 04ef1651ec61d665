    .macro four from
    ldm r1!, {r4-r7}
    one r4, \from
    one r5, \from + 2
    one r6, \from + 4
    one r7, \from + 6
    .endm
    .macro one weights, at
    ldrh r2, [r0, #\at]
    lsrs r3, \weights, #8
    muls r3, r2
    add r9, r3
    lsrs r3, \weights, #16
    muls r3, r2
    add r10, r3
    lsrs r3, \weights, #24
    muls r3, r2
    add r11, r3
    muls \weights, r2
    add r8, \weights
    .endm
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r2, r4-r7}
    ldm r0, {r0, r2, r3}    @ r0: the activations, r1: their weights
    mov r12, r2             @ r12: the end
    mov lr, r3              @ lr: the excess
    movs r3, #0
    mov r8, r3
    mov r9, r3
    mov r10, r3
    mov r11, r3
    subs r2, r0
    lsls r2, r2, #28
    bpl 1f
    subs r0, #8             @ An odd number of fours starts with half a turn.
    b 2f
1:  four 0
2:  four 8
    adds r0, #16
    cmp r0, r12
    bne 1b
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    lsls r0, r5, #8         @ No byte was masked, so each sum holds the next one too.
    subs r4, r0
    lsls r0, r6, #8
    subs r5, r0
    lsls r0, r7, #8
    subs r6, r0
    mov r0, lr
    .irp sum, r4, r5, r6, r7
    subs \sum, r0
    .endr
    pop {r3}
    stm r3!, {r4-r7}
    movs r0, r1
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
    .purgem four
    .purgem one
