    .macro turned odd
    smuad lr, \odd, r4
    smusdx \odd, r4, \odd
    asr lr, lr, #14
    pkhbt \odd, lr, \odd, lsl #2
    .endm
    push {r4-r7, lr}
    ldm r0, {r0, r2, r4}    @ r0: the even places, r2: their turns
    movs r1, #2
    lsls r3, r1, #9
    lsrs r3, r4             @ r3: the bytes from turn to turn
    lsls r1, r4
    add r1, r0              @ r1: the odd places
    mov r12, r1             @ r12: the end
    movs r5, #0             @ r5: the total
1:  .rept 2
    ldm r1!, {r6, r7}
    ldr r4, [r2]
    turned r6
    ldr r4, [r2, r3]
    turned r7
    add r2, r2, r3, lsl #1
    ldrd r4, lr, [r0]
    shadd16 r6, r4, r6
    shadd16 r7, lr, r7
    smlad r4, r6, r6, r5
    smlad r5, r7, r7, r4
    stm r0!, {r4, r5}
    .endr
    cmp r0, r12
    bne 1b
    pop {r4-r7, pc}
    .purgem turned
