    .macro rise total, step
    it gt
    addgt \total, \step
    .endm
    .macro two sum
    ldr \sum, [r0, #-4]!
    rsbs r4, r4, \sum, asr #16
    rise r9, r4
    sxth r4, \sum
    subs r3, r4, \sum, asr #16
    rise r9, r3
    add \sum, r4, \sum, asr #16
    .endm
    .macro double half, sum, last, total
    \half \sum
    subs \last, \sum, \last
    rise \total, \last
    \half \last
    subs r3, \last, \sum
    rise \total, r3
    add \sum, \last
    .endm
    .macro four sum
    double two, \sum, r5, r10
    .endm
    push {r2, r4-r11, lr}
    ldm r2, {r4-r12, lr}    @ The last sum of each size of block, and then the rises of each.
1:  double four, r2, r6, r11
    subs r3, r2, r7
    rise r12, r3
    add r3, r2, r7
    mov r7, r2
    eors r1, r1, #0x80000000
    bmi 2f                  @ Every second turn completes a block of sixteen.
    subs r2, r3, r8
    rise lr, r2
    mov r8, r3
2:  subs r1, #1
    lsls r2, r1, #1
    bne 1b
    pop {r2}
    stm r2, {r4-r12, lr}
    pop {r4-r11, pc}
    .irp name, rise, two, double, four
    .purgem \name
    .endr
