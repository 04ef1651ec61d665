    .macro butterfly even, odd, turn
    smuad r10, \odd, \turn
    smusdx \odd, \turn, \odd
    asr r10, r10, #14
    pkhbt r10, r10, \odd, lsl #2
    shsub16 \odd, \even, r10
    shadd16 \even, \even, r10
    .endm
    .macro load
    ldr r6, [r0]
    ldr r7, [r0, r1]
    ldr r8, [r0, r1, lsl #1]
    ldr r9, [r0, r2]
    .endm
    .macro store
    str r6, [r0]
    str r7, [r0, r1]
    str r8, [r0, r1, lsl #1]
    str r9, [r0, r2]
    add r0, r0, r1, lsl #2
    .endm
    .macro next_turn
    ldrd r6, r7, [sp]
    subs r0, r0, r6
    add r11, r7
    cmp r11, #256
    .endm
    push {r4-r11, lr}
    ldm r0, {r0, r2, r3}    @ r0: the first place of a group
    mov lr, r2              @ lr: the turns
    movs r2, #4
    lsl r4, r2, r3
    add r12, r0, r4         @ r12: the end
    subs r4, #4
    mov r5, #256
    lsrs r5, r1
    subs r3, r3, r1
    and r3, r3, #1          @ Two stages at once, if an even number is left before the last.
    adds r6, r1, #1
    add r6, r3
    push {r4-r6}            @ The way back to the next turn's places, its step, and the next stage.
    lsl r1, r2, r1          @ r1: the bytes from an even place to its odd one
    mov r11, #0             @ r11: half of the bytes up to the turn
    cbnz r3, 3f
1:  ldr r3, [lr, r11, lsl #1]
2:  ldr r6, [r0]
    ldr r7, [r0, r1]
    butterfly r6, r7, r3
    str r6, [r0]
    str r7, [r0, r1]
    add r0, r0, r1, lsl #1
    cmp r0, r12
    blo 2b
    next_turn
    bne 1b
    b 6f
3:  add r2, r1, r1, lsl #1
7:  load                    @ The first turns are by nothing and by a quarter.
    shadd16 r3, r6, r7
    shsub16 r4, r6, r7
    shadd16 r5, r8, r9
    shsub16 r10, r8, r9
    shadd16 r6, r3, r5
    shsub16 r8, r3, r5
    shsax r7, r4, r10
    shasx r9, r4, r10
    store
    cmp r0, r12
    blo 7b
    next_turn
4:  ldr r3, [lr, r11, lsl #1]
    add r5, lr, r11
    ldr r4, [r5]
    ldr r5, [r5, #256]
5:  .rept 2
    load
    butterfly r6, r7, r3
    butterfly r8, r9, r3
    butterfly r6, r8, r4
    butterfly r7, r9, r5
    store
    .endr
    cmp r0, r12
    blo 5b
    next_turn
    bne 4b
6:  add sp, #8
    pop {r0, r4-r11, pc}
    .irp name, butterfly, load, store, next_turn
    .purgem \name
    .endr
