    push {r4, r5, lr}
    mov r12, r0
    movs r0, #0
1:  ldr r4, [r1], #4
    ldrsh r5, [r12], #2
    lsls r5, r5, #8
    rsb lr, r4, #8          @ A shift reads only the low byte, which is the exponent's.
    asr r5, r5, lr
    sub r5, r5, r4, asr #8
    usat r5, #12, r5
    strh r5, [r2], #2
    add r0, r5
    subs r3, #1
    bne 1b
    pop {r4, r5, pc}
