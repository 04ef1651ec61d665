    push {r4-r7, lr}
    mov lr, r3
    lsls r4, r3, #13
    lsrs r4, r4, #19
    lsls r4, r4, #1
    mov r12, r4             @ r12: the bytes from channel to channel
    lsls r3, r3, #26
    lsrs r3, r3, #26
    adds r2, r3
    negs r3, r3             @ r3: the channel, from the end of the exponents
    movs r7, #1
    lsls r7, r7, #31
1:  ldm r0!, {r4}
    ldrsb r5, [r2, r3]
    lsls r6, r4, #1
    lsrs r6, r6, #24
    adds r5, r6
    movs r6, #150
    subs r6, r5
    ble 3f
    lsls r5, r4, #8
    orrs r5, r7
    lsrs r5, r5, #8
    lsrs r5, r6
    movs r6, #0
    adcs r5, r6             @ The last bit that was shifted out rounds.
    lsrs r6, r5, #15
    bne 4f
    asrs r4, r4, #31
    eors r5, r4
    subs r5, r4
2:  strh r5, [r1]
    add r1, r12
    adds r3, #1
    bne 1b
    movs r0, #0
    pop {r4-r7, pc}
3:  lsls r5, r4, #1
    asrs r6, r7, #7
    cmp r5, r6
    bls 4f
    mov r6, lr              @ It is missing.
    asrs r6, r6, #19
    lsls r6, r6, #1
    ldrh r5, [r1, r6]
    b 2b
4:  asrs r4, r4, #31        @ It saturates.
    lsrs r5, r7, #16
    subs r5, #1
    eors r5, r4
    b 2b
