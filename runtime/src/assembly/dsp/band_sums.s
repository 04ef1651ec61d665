    push {r4-r10, lr}
    mul r4, r1, r2
    sbfx r4, r4, #7, #1
    orr r4, r4, #1          @ r4: the sign of the second half
    mov r5, r0              @ r5, r6: the halves
    add r6, r0, r1, lsl #1
    mov r12, r6             @ r12: the end of the first
    add lr, r3, #64         @ r3: the sines, lr: the cosines
    movs r7, #0             @ r7: the phase
    movs r0, #0
    movs r1, #0
1:  ldr r8, [r5], #4
    ldr r9, [r6], #4
    sxth r10, r8
    smlabb r10, r9, r4, r10
    asr r8, r8, #16
    smlatb r8, r9, r4, r8
    .irp folded, r10, r8
    ldrsb r9, [lr, r7]
    mla r0, \folded, r9, r0
    ldrsb r9, [r3, r7]
    mla r1, \folded, r9, r1
    add r7, r2
    uxtb r7, r7
    .endr
    cmp r5, r12
    bne 1b
    pop {r4-r10, pc}
