    push {r4-r7, lr}
    ubfx r12, r3, #6, #13   @ r12: the length
    and r7, r3, #63
    add r7, r2              @ r7: the end of the exponents
    mov lr, #0x800000       @ lr: a mantissa
1:  .irp turn, 1, 2, 3
    ldr r4, [r0], #4
    ldrsb r5, [r2], #1
    ubfx r6, r4, #23, #8
    add r5, r6
    rsbs r5, r5, #150
    ble 3f
    bfi lr, r4, #0, #23
    lsrs r5, lr, r5
    adc r5, r5, #0          @ The last bit that was shifted out rounds.
    eor r5, r5, r4, asr #31
    sub r5, r5, r4, asr #31
    ssat r5, #16, r5
    strh r5, [r1]
    add r1, r1, r12, lsl #1
    cmp r2, r7
    .if \turn < 3
    beq 2f
    .endif
    .endr
    bne 1b
2:  movs r0, #0
    pop {r4-r7, pc}
3:  movw r5, #32767         @ It saturates, or it is missing.
    eor r5, r5, r4, asr #31
    lsls r4, r4, #1
    asr r6, r3, #19
    cmp r4, #0xFF000000
    it hi
    ldrhhi r5, [r1, r6, lsl #1]
    strh r5, [r1]
    add r1, r1, r12, lsl #1
    cmp r2, r7
    bne 1b
    b 2b
