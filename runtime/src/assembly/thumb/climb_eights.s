    .macro rise total, step
    ble 9f
    add \total, \step
9:
    .endm
    .macro two sum
    subs r0, #4
    ldrh \sum, [r0, #2]
    sxth \sum, \sum
    subs r4, \sum, r4
    rise r8, r4
    ldrh r4, [r0]
    sxth r4, r4
    subs r3, r4, \sum
    rise r8, r3
    adds \sum, r4
    .endm
    .macro double half, sum, last, total
    \half \sum
    subs \last, \sum, \last
    rise \total, \last
    \half \last
    subs r3, \last, \sum
    rise \total, r3
    adds \sum, \last
    .endm
    .macro four sum
    double two, \sum, r5, r9
    .endm
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r1, r2, r4-r7}
    ldm r2!, {r4-r7}        @ r4 to r7 and lr: the last sum of each size of block
    ldr r3, [r2]
    mov lr, r3
    movs r1, #0             @ r1: the eights so far
    .irp total, r8, r9, r10, r11, r12
    mov \total, r1          @ These are the rises of each.
    .endr
1:  double four, r2, r6, r10
    subs r3, r2, r7
    rise r11, r3
    adds r3, r2, r7
    movs r7, r2
    adds r1, #1
    lsrs r2, r1, #1
    bcs 2f                  @ Every second turn completes a block of sixteen.
    mov r2, lr
    subs r2, r3, r2
    rise r12, r2
    mov lr, r3
2:  ldr r2, [sp]
    cmp r1, r2
    bne 1b
    pop {r1, r2}
    stm r2!, {r4-r7}
    mov r0, lr
    mov r1, r8
    mov r3, r9
    mov r4, r10
    mov r5, r11
    mov r6, r12
    stm r2!, {r0, r1, r3-r6}
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
    .irp name, rise, two, double, four
    .purgem \name
    .endr
