/* Written from the Rust runtime by `cargo xtask constants`: run that rather than edit. */

#ifdef SPINNEY_DSP_
#define SPINNEY_SAMPLE_TOTAL_ \
    "mov r2, r0\nmovs r0, #0\nmov r12, #0x10001\nlsls r3, r1, #29\nbne 3f\n" \
    "1:  .rept 4\nldr r3, [r2], #4\nsmlad r0, r3, r12, r0\n.endr\nsubs r1, #8\n" \
    "bne 1b\nasrs r1, r0, #31\nbx lr\n3:  itttt mi\nldrmi r3, [r2], #4\n" \
    "smladmi r0, r3, r12, r0\nldrmi r3, [r2], #4\nsmladmi r0, r3, r12, r0\nlsls r3, r1, #31\nitt cs\n" \
    "ldrcs r3, [r2], #4\nsmladcs r0, r3, r12, r0\nitt mi\nldrshmi r3, [r2], #2\naddmi r0, r3\n" \
    "bics r1, r1, #7\nbne 1b\nasrs r1, r0, #31\nbx lr\n"
#define SPINNEY_PRODUCT_TOTAL_ \
    "push {r4-r10, lr}\nadd r2, r0, r2, lsl #1\nmov r3, r0\norr r4, r2, r3\nsubs r12, r1, #8\n" \
    "mov r0, #0\nmov r1, #0\nblo 3f\nlsls r4, r4, #30\nbeq 2f\n" \
    "1:  .rept 4\nldr r4, [r2], #4\nldr r5, [r3], #4\nsmlald r0, r1, r4, r5\n.endr\n" \
    "subs r12, r12, #8\nbhs 1b\nb 3f\n2:  ldm r2!, {r4-r7}\nldm r3!, {r8-r10, lr}\n" \
    "smlald r0, r1, r4, r8\nsmlald r0, r1, r5, r9\nsmlald r0, r1, r6, r10\nsmlald r0, r1, r7, lr\nsubs r12, r12, #8\n" \
    "bhs 2b\n3:  adds r12, r12, #8\nbeq 5f\n4:  ldrsh r4, [r2], #2\nldrsh r5, [r3], #2\n" \
    "smlal r0, r1, r4, r5\nsubs r12, r12, #1\nbne 4b\n5:  pop {r4-r10, pc}\n"
#define SPINNEY_SURVEY_ \
    ".macro widen\nssub16 lr, r6, r3\nsel r3, r3, r6\nssub16 lr, r6, r4\nsel r4, r6, r4\n" \
    ".endm\n.macro take\nwiden\nssub16 lr, r2, r6\nsel lr, r12, r7\n" \
    "add r5, lr\n.endm\npush {r4-r7, lr}\npkhbt r2, r2, r2, lsl #16\nmov r3, r2\n" \
    "mov r4, r2\nmovs r5, #0\nmov r12, #0\nmov r7, #0x10001\nsubs r1, #8\n" \
    "blo 2f\n1:  .rept 4\nldr r6, [r0], #4\ntake\n.endr\n" \
    "subs r1, #8\nbhs 1b\n2:  adds r1, #8\nbeq 4f\n3:  ldrh r6, [r0], #2\n" \
    "pkhbt r6, r6, r2\ntake\nsubs r1, #1\nbne 3b\n4:  .irp halves, r3, r4\n" \
    "ror r6, \\halves, #16\nwiden\n.endr\npkhbt r0, r3, r4\nlsrs r1, r5, #16\n" \
    "uxtah r1, r1, r5\npop {r4-r7, pc}\n.purgem widen\n.purgem take\n"
#define SPINNEY_CLIMB_EIGHTS_ \
    ".macro rise total, step\nit gt\naddgt \\total, \\step\n.endm\n.macro two sum\n" \
    "ldr \\sum, [r0, #-4]!\nrsbs r4, r4, \\sum, asr #16\nrise r9, r4\nsxth r4, \\sum\nsubs r3, r4, \\sum, asr #16\n" \
    "rise r9, r3\nadd \\sum, r4, \\sum, asr #16\n.endm\n.macro double half, sum, last, total\n\\half \\sum\n" \
    "subs \\last, \\sum, \\last\nrise \\total, \\last\n\\half \\last\nsubs r3, \\last, \\sum\nrise \\total, r3\n" \
    "add \\sum, \\last\n.endm\n.macro four sum\ndouble two, \\sum, r5, r10\n.endm\n" \
    "push {r2, r4-r11, lr}\nldm r2, {r4-r12, lr}\n1:  double four, r2, r6, r11\nsubs r3, r2, r7\nrise r12, r3\n" \
    "add r3, r2, r7\nmov r7, r2\neors r1, r1, #0x80000000\nbmi 2f\nsubs r2, r3, r8\n" \
    "rise lr, r2\nmov r8, r3\n2:  subs r1, #1\nlsls r2, r1, #1\nbne 1b\n" \
    "pop {r2}\nstm r2, {r4-r12, lr}\npop {r4-r11, pc}\n.irp name, rise, two, double, four\n.purgem \\name\n" \
    ".endr\n"
#define SPINNEY_BAND_SUMS_ \
    "push {r4-r10, lr}\nmul r4, r1, r2\nsbfx r4, r4, #7, #1\norr r4, r4, #1\nmov r5, r0\n" \
    "add r6, r0, r1, lsl #1\nmov r12, r6\nadd lr, r3, #64\nmovs r7, #0\nmovs r0, #0\n" \
    "movs r1, #0\n1:  ldr r8, [r5], #4\nldr r9, [r6], #4\nsxth r10, r8\nsmlabb r10, r9, r4, r10\n" \
    "asr r8, r8, #16\nsmlatb r8, r9, r4, r8\n.irp folded, r10, r8\nldrsb r9, [lr, r7]\nmla r0, \\folded, r9, r0\n" \
    "ldrsb r9, [r3, r7]\nmla r1, \\folded, r9, r1\nadd r7, r2\nuxtb r7, r7\n.endr\n" \
    "cmp r5, r12\nbne 1b\npop {r4-r10, pc}\n"
#define SPINNEY_PLAIN_COUNTS_ \
    "push {r4-r7, lr}\nubfx r12, r3, #6, #13\nand r7, r3, #63\nadd r7, r2\nmov lr, #0x800000\n" \
    "1:  .irp turn, 1, 2, 3\nldr r4, [r0], #4\nldrsb r5, [r2], #1\nubfx r6, r4, #23, #8\nadd r5, r6\n" \
    "rsbs r5, r5, #150\nble 3f\nbfi lr, r4, #0, #23\nlsrs r5, lr, r5\nadc r5, r5, #0\n" \
    "eor r5, r5, r4, asr #31\nsub r5, r5, r4, asr #31\nssat r5, #16, r5\nstrh r5, [r1]\nadd r1, r1, r12, lsl #1\n" \
    "cmp r2, r7\n.if \\turn < 3\nbeq 2f\n.endif\n.endr\n" \
    "bne 1b\n2:  movs r0, #0\npop {r4-r7, pc}\n3:  movw r5, #32767\neor r5, r5, r4, asr #31\n" \
    "lsls r4, r4, #1\nasr r6, r3, #19\ncmp r4, #0xFF000000\nit hi\nldrhhi r5, [r1, r6, lsl #1]\n" \
    "strh r5, [r1]\nadd r1, r1, r12, lsl #1\ncmp r2, r7\nbne 1b\nb 2b\n"
#define SPINNEY_MOVE_DOWN_ \
    "add r2, r0, r2, lsl #1\nsubs r1, #8\nblo 2f\n1:  .rept 4\nldr r3, [r2], #4\n" \
    "str r3, [r0], #4\n.endr\nsubs r1, #8\nbhs 1b\n2:  adds r1, #8\n" \
    "beq 4f\n3:  ldrh r3, [r2], #2\nstrh r3, [r0], #2\nsubs r1, #1\nbne 3b\n" \
    "4:  bx lr\n"
#else
#define SPINNEY_SAMPLE_TOTAL_ \
    "lsls r1, r1, #1\nmovs r2, r0\nmovs r0, #0\nlsls r3, r1, #30\nbmi 2f\n" \
    "1:  subs r1, #2\nldrsh r3, [r2, r1]\nadd r0, r3\n2:  subs r1, #2\nldrsh r3, [r2, r1]\n" \
    "add r0, r3\nbne 1b\nasrs r1, r0, #31\nbx lr\n"
#define SPINNEY_PRODUCT_TOTAL_ \
    "push {r4-r6}\nlsls r2, r2, #1\nadds r2, r0\nmovs r3, r0\nlsls r4, r1, #1\n" \
    "subs r4, #2\nmovs r0, #0\nmovs r1, #0\nlsls r5, r4, #30\nbpl 2f\n" \
    ".irp label, 1, 2\n\\label: ldrsh r5, [r2, r4]\nldrsh r6, [r3, r4]\nmuls r5, r6\nasrs r6, r5, #31\n" \
    "adds r0, r5\nadcs r1, r6\nsubs r4, #2\n.endr\nbpl 1b\n" \
    "pop {r4-r6}\nbx lr\n"
#define SPINNEY_SURVEY_ \
    "push {r4-r6}\nmovs r3, r0\nlsls r4, r1, #1\nsubs r4, #2\nmovs r0, r2\n" \
    "movs r5, r2\nmovs r1, #0\n1:  ldrsh r6, [r3, r4]\ncmp r6, r2\nbgt 3f\n" \
    "cmp r6, r0\nblt 2f\nsubs r4, #2\nbpl 1b\nb 5f\n" \
    "2:  movs r0, r6\nsubs r4, #2\nbpl 1b\nb 5f\n3:  adds r1, #1\n" \
    "cmp r6, r5\nbgt 4f\nsubs r4, #2\nbpl 1b\nb 5f\n" \
    "4:  movs r5, r6\nsubs r4, #2\nbpl 1b\n5:  uxth r0, r0\nlsls r5, r5, #16\n" \
    "orrs r0, r5\npop {r4-r6}\nbx lr\n"
#define SPINNEY_CLIMB_EIGHTS_ \
    ".macro rise total, step\nble 9f\nadd \\total, \\step\n9:\n.endm\n" \
    ".macro two sum\nsubs r0, #4\nldrh \\sum, [r0, #2]\nsxth \\sum, \\sum\nsubs r4, \\sum, r4\n" \
    "rise r8, r4\nldrh r4, [r0]\nsxth r4, r4\nsubs r3, r4, \\sum\nrise r8, r3\n" \
    "adds \\sum, r4\n.endm\n.macro double half, sum, last, total\n\\half \\sum\nsubs \\last, \\sum, \\last\n" \
    "rise \\total, \\last\n\\half \\last\nsubs r3, \\last, \\sum\nrise \\total, r3\nadds \\sum, \\last\n" \
    ".endm\n.macro four sum\ndouble two, \\sum, r5, r9\n.endm\npush {r4-r7, lr}\n" \
    "mov r4, r8\nmov r5, r9\nmov r6, r10\nmov r7, r11\npush {r1, r2, r4-r7}\n" \
    "ldm r2!, {r4-r7}\nldr r3, [r2]\nmov lr, r3\nmovs r1, #0\n.irp total, r8, r9, r10, r11, r12\n" \
    "mov \\total, r1\n.endr\n1:  double four, r2, r6, r10\nsubs r3, r2, r7\nrise r11, r3\n" \
    "adds r3, r2, r7\nmovs r7, r2\nadds r1, #1\nlsrs r2, r1, #1\nbcs 2f\n" \
    "mov r2, lr\nsubs r2, r3, r2\nrise r12, r2\nmov lr, r3\n2:  ldr r2, [sp]\n" \
    "cmp r1, r2\nbne 1b\npop {r1, r2}\nstm r2!, {r4-r7}\nmov r0, lr\n" \
    "mov r1, r8\nmov r3, r9\nmov r4, r10\nmov r5, r11\nmov r6, r12\n" \
    "stm r2!, {r0, r1, r3-r6}\npop {r4-r7}\nmov r8, r4\nmov r9, r5\nmov r10, r6\n" \
    "mov r11, r7\npop {r4-r7, pc}\n.irp name, rise, two, double, four\n.purgem \\name\n.endr\n"
#define SPINNEY_BAND_SUMS_ \
    ".macro loop fold\n1:  ldrsh r6, [r0, r2]\nldrsh r7, [r1, r2]\n\\fold r6, r7\nldrsb r7, [r4, r5]\n" \
    "muls r7, r6\nadd r12, r7\nldrsb r7, [r3, r5]\nmuls r7, r6\nadd lr, r7\n" \
    "add r5, r8\nuxtb r5, r5\nadds r2, #2\nbne 1b\n.endm\n" \
    "push {r4-r7, lr}\nmov r4, r8\npush {r4}\nmov r8, r2\nmovs r6, r2\n" \
    "muls r6, r1\nlsls r1, r1, #1\nnegs r2, r1\nadds r0, r1\nadds r1, r0\n" \
    "movs r4, #64\nadds r4, r3\nmovs r5, #0\nmov r12, r5\nmov lr, r5\n" \
    "lsls r6, r6, #24\nbmi 2f\nloop adds\nb 3f\n2:  loop subs\n" \
    "3:  mov r0, r12\nmov r1, lr\npop {r4}\nmov r8, r4\npop {r4-r7, pc}\n" \
    ".purgem loop\n"
#define SPINNEY_PLAIN_COUNTS_ \
    "push {r4-r7, lr}\nmov lr, r3\nlsls r4, r3, #13\nlsrs r4, r4, #19\nlsls r4, r4, #1\n" \
    "mov r12, r4\nlsls r3, r3, #26\nlsrs r3, r3, #26\nadds r2, r3\nnegs r3, r3\n" \
    "movs r7, #1\nlsls r7, r7, #31\n1:  ldm r0!, {r4}\nldrsb r5, [r2, r3]\nlsls r6, r4, #1\n" \
    "lsrs r6, r6, #24\nadds r5, r6\nmovs r6, #150\nsubs r6, r5\nble 3f\n" \
    "lsls r5, r4, #8\norrs r5, r7\nlsrs r5, r5, #8\nlsrs r5, r6\nmovs r6, #0\n" \
    "adcs r5, r6\nlsrs r6, r5, #15\nbne 4f\nasrs r4, r4, #31\neors r5, r4\n" \
    "subs r5, r4\n2:  strh r5, [r1]\nadd r1, r12\nadds r3, #1\nbne 1b\n" \
    "movs r0, #0\npop {r4-r7, pc}\n3:  lsls r5, r4, #1\nasrs r6, r7, #7\ncmp r5, r6\n" \
    "bls 4f\nmov r6, lr\nasrs r6, r6, #19\nlsls r6, r6, #1\nldrh r5, [r1, r6]\n" \
    "b 2b\n4:  asrs r4, r4, #31\nlsrs r5, r7, #16\nsubs r5, #1\neors r5, r4\n" \
    "b 2b\n"
#define SPINNEY_MOVE_DOWN_ \
    "lsls r2, r2, #1\nadds r2, r0\nsubs r1, #4\nblo 2f\n1:  .irp at, 0, 2, 4, 6\n" \
    "ldrh r3, [r2, #\\at]\nstrh r3, [r0, #\\at]\n.endr\nadds r2, #8\nadds r0, #8\n" \
    "subs r1, #4\nbhs 1b\n2:  adds r1, #4\nbeq 4f\n3:  ldrh r3, [r2]\n" \
    "strh r3, [r0]\nadds r2, #2\nadds r0, #2\nsubs r1, #1\nbne 3b\n" \
    "4:  bx lr\n"
#endif
