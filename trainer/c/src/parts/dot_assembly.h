/* Written from the Rust runtime by `cargo xtask constants`: run that rather than edit. */

#ifdef SPINNEY_DSP_
#define SPINNEY_PLAIN_LEVELS_ \
    "push {r4, r5, lr}\nmov r12, r0\nmovs r0, #0\n1:  ldr r4, [r1], #4\nldrsh r5, [r12], #2\n" \
    "lsls r5, r5, #8\nrsb lr, r4, #8\nasr r5, r5, lr\nsub r5, r5, r4, asr #8\nusat r5, #12, r5\n" \
    "strh r5, [r2], #2\nadd r0, r5\nsubs r3, #1\nbne 1b\npop {r4, r5, pc}\n"
#define SPINNEY_DOT_OF_TWO_ \
    "push {r4-r7, lr}\nmov r3, r0\nmov r4, r1\nsubs r5, r1, r0\nsubs r5, #1\n" \
    "movs r0, #0\nmovs r1, #0\nlsls r5, r5, #28\nbcc 5f\nbpl 2f\n" \
    ".irp label, 1, 2, 3, 4\n\\label: ldm r3!, {r5, r6}\n.irp pair, r5, r6\nldr r7, [r2], #4\nuxtb16 lr, r7\n" \
    "smlad r0, lr, \\pair, r0\nuxtb16 lr, r7, ror #8\nsmlad r1, lr, \\pair, r1\n.endr\n.endr\n" \
    "cmp r3, r4\nblo 1b\npop {r4-r7, pc}\n5:  bmi 3b\nb 4b\n"
#define SPINNEY_DOT_OF_FOUR_ \
    ".macro two weights, pair, first, second\nsmlad \\first, \\weights, \\pair, \\first\nsxtb16 \\weights, \\weights, ror #8\nsmlad \\second, \\weights, \\pair, \\second\n.endm\n" \
    "push {r2, r4-r11, lr}\nldm r0, {r0, r2, r3}\nnegs r8, r3\nmov r9, #0\nmov r10, r8\n" \
    "mov r11, #0\nsubs r3, r2, r0\nlsls r3, r3, #28\nbcs 5f\nbmi 4f\n" \
    ".irp label, 1, 2, 3, 4\n\\label: ldm r0!, {r3, r12}\nldm r1!, {r4-r7}\ntwo r4, r3, r8, r9\ntwo r5, r3, r10, r11\n" \
    "two r6, r12, r8, r9\ntwo r7, r12, r10, r11\n.endr\ncmp r0, r2\nbne 1b\n" \
    "sub r8, r8, r9, lsl #8\nsub r10, r10, r11, lsl #8\nldr r2, [sp]\nstm r2, {r8-r11}\nmov r0, r1\n" \
    "pop {r2, r4-r11, pc}\n5:  bmi 2b\nb 3b\n.purgem two\n"
#else
#define SPINNEY_PLAIN_LEVELS_ \
    "push {r4-r6}\nlsls r3, r3, #1\nadds r0, r3\nadds r2, r3\nnegs r3, r3\n" \
    "movs r4, #0\nmov r12, r4\n1:  ldm r1!, {r4}\nldrsh r5, [r0, r3]\nlsls r5, r5, #8\n" \
    "movs r6, #8\nsubs r6, r4\nasrs r5, r6\nasrs r4, r4, #8\nsubs r5, r4\n" \
    "lsrs r4, r5, #12\nbne 3f\n2:  strh r5, [r2, r3]\nadd r12, r5\nadds r3, #2\n" \
    "bne 1b\nmov r0, r12\npop {r4-r6}\nbx lr\n3:  asrs r5, r5, #31\n" \
    "mvns r5, r5\nlsrs r5, r5, #20\nb 2b\n"
#define SPINNEY_DOT_OF_TWO_ \
    "push {r4-r7}\nmovs r3, r0\nmovs r4, r1\nmovs r0, #0\nmovs r1, #0\n" \
    "1:  .irp at, 0, 2, 4, 6\nldrh r5, [r3, #\\at]\nldrh r6, [r2, #\\at]\nlsrs r7, r6, #8\nmuls r6, r5\n" \
    "muls r7, r5\nadds r0, r6\nadds r1, r7\n.endr\nadds r2, #8\n" \
    "adds r3, #8\ncmp r3, r4\nblo 1b\nlsls r2, r1, #8\nsubs r0, r2\n" \
    "pop {r4-r7}\nbx lr\n"
#define SPINNEY_DOT_OF_FOUR_ \
    ".macro four from\nldm r1!, {r4-r7}\none r4, \\from\none r5, \\from + 2\none r6, \\from + 4\n" \
    "one r7, \\from + 6\n.endm\n.macro one weights, at\nldrh r2, [r0, #\\at]\nlsrs r3, \\weights, #8\n" \
    "muls r3, r2\nadd r9, r3\nlsrs r3, \\weights, #16\nmuls r3, r2\nadd r10, r3\n" \
    "lsrs r3, \\weights, #24\nmuls r3, r2\nadd r11, r3\nmuls \\weights, r2\nadd r8, \\weights\n" \
    ".endm\npush {r4-r7, lr}\nmov r4, r8\nmov r5, r9\nmov r6, r10\n" \
    "mov r7, r11\npush {r2, r4-r7}\nldm r0, {r0, r2, r3}\nmov r12, r2\nmov lr, r3\n" \
    "movs r3, #0\nmov r8, r3\nmov r9, r3\nmov r10, r3\nmov r11, r3\n" \
    "subs r2, r0\nlsls r2, r2, #28\nbpl 1f\nsubs r0, #8\nb 2f\n" \
    "1:  four 0\n2:  four 8\nadds r0, #16\ncmp r0, r12\nbne 1b\n" \
    "mov r4, r8\nmov r5, r9\nmov r6, r10\nmov r7, r11\nlsls r0, r5, #8\n" \
    "subs r4, r0\nlsls r0, r6, #8\nsubs r5, r0\nlsls r0, r7, #8\nsubs r6, r0\n" \
    "mov r0, lr\n.irp sum, r4, r5, r6, r7\nsubs \\sum, r0\n.endr\npop {r3}\n" \
    "stm r3!, {r4-r7}\nmovs r0, r1\npop {r4-r7}\nmov r8, r4\nmov r9, r5\n" \
    "mov r10, r6\nmov r11, r7\npop {r4-r7, pc}\n.purgem four\n.purgem one\n"
#endif
