/* Written from the Rust runtime by `cargo xtask constants`: run that rather than edit. */

#ifdef SPINNEY_DSP_
#define SPINNEY_OPEN_SEGMENT_ \
    ".macro butterfly even, odd\nasr \\even, \\even, #15\nadd \\even, \\even, \\odd, asr #15\nasr \\even, \\even, #1\nsub \\odd, \\even, \\odd, asr #15\n" \
    ".endm\npush {r4-r11, lr}\nldm r0, {r0, r2-r5}\nmovs r6, #1\nlsl r12, r6, r3\n" \
    "add r0, r0, r12, lsl #2\nlsr r3, r12, #2\naddw r3, r3, #511\nlsr r12, r12, #1\nadds r4, #14\n" \
    "lsls r6, r4\nmul r11, r5, r6\nadd r11, r11, #0xC000\nrsb r10, r6, #0\nmov lr, #0xC000C000\n" \
    "1:  ldrb r8, [r2, r3]\nldr r9, [r2, r8, lsl #2]\nmul r8, r8, r12\nadd r8, r1, r8, lsr #6\nldrsh r4, [r8]\n" \
    "ldrsh r6, [r8, r12]\nldrsh r5, [r8, r12, lsl #1]\nadd r8, r12\nldrsh r7, [r8, r12, lsl #1]\n.irp sample, r4, r5, r6, r7\n" \
    "mla \\sample, \\sample, r10, r11\n.endr\nsadd16 r8, lr, r9\nssub16 r9, lr, r9\nsmultb r4, r4, r8\n" \
    "smultb r5, r5, r9\nsmultt r6, r6, r9\nsmultt r7, r7, r8\nbutterfly r4, r5\nbutterfly r6, r7\n" \
    "add r4, r6\nubfx r4, r4, #1, #16\nsubs r6, r4, r6\nuxth r6, r6\nasrs r5, r5, #1\n" \
    "negs r8, r7\npkhbt r7, r5, r7, lsl #15\npkhbt r5, r5, r8, lsl #15\nstmdb r0!, {r4-r7}\nsubs r3, #1\n" \
    "cmp r3, #512\nbhs 1b\npop {r4-r11, pc}\n.purgem butterfly\n"
#define SPINNEY_BUTTERFLIES_ \
    ".macro butterfly even, odd, turn\nsmuad r10, \\odd, \\turn\nsmusdx \\odd, \\turn, \\odd\nasr r10, r10, #14\npkhbt r10, r10, \\odd, lsl #2\n" \
    "shsub16 \\odd, \\even, r10\nshadd16 \\even, \\even, r10\n.endm\n.macro load\nldr r6, [r0]\n" \
    "ldr r7, [r0, r1]\nldr r8, [r0, r1, lsl #1]\nldr r9, [r0, r2]\n.endm\n.macro store\n" \
    "str r6, [r0]\nstr r7, [r0, r1]\nstr r8, [r0, r1, lsl #1]\nstr r9, [r0, r2]\nadd r0, r0, r1, lsl #2\n" \
    ".endm\n.macro next_turn\nldrd r6, r7, [sp]\nsubs r0, r0, r6\nadd r11, r7\n" \
    "cmp r11, #256\n.endm\npush {r4-r11, lr}\nldm r0, {r0, r2, r3}\nmov lr, r2\n" \
    "movs r2, #4\nlsl r4, r2, r3\nadd r12, r0, r4\nsubs r4, #4\nmov r5, #256\n" \
    "lsrs r5, r1\nsubs r3, r3, r1\nand r3, r3, #1\nadds r6, r1, #1\nadd r6, r3\n" \
    "push {r4-r6}\nlsl r1, r2, r1\nmov r11, #0\ncbnz r3, 3f\n1:  ldr r3, [lr, r11, lsl #1]\n" \
    "2:  ldr r6, [r0]\nldr r7, [r0, r1]\nbutterfly r6, r7, r3\nstr r6, [r0]\nstr r7, [r0, r1]\n" \
    "add r0, r0, r1, lsl #1\ncmp r0, r12\nblo 2b\nnext_turn\nbne 1b\n" \
    "b 6f\n3:  add r2, r1, r1, lsl #1\n7:  load\nshadd16 r3, r6, r7\nshsub16 r4, r6, r7\n" \
    "shadd16 r5, r8, r9\nshsub16 r10, r8, r9\nshadd16 r6, r3, r5\nshsub16 r8, r3, r5\nshsax r7, r4, r10\n" \
    "shasx r9, r4, r10\nstore\ncmp r0, r12\nblo 7b\nnext_turn\n" \
    "4:  ldr r3, [lr, r11, lsl #1]\nadd r5, lr, r11\nldr r4, [r5]\nldr r5, [r5, #256]\n5:  .rept 2\n" \
    "load\nbutterfly r6, r7, r3\nbutterfly r8, r9, r3\nbutterfly r6, r8, r4\nbutterfly r7, r9, r5\n" \
    "store\n.endr\ncmp r0, r12\nblo 5b\nnext_turn\n" \
    "bne 4b\n6:  add sp, #8\npop {r0, r4-r11, pc}\n.irp name, butterfly, load, store, next_turn\n.purgem \\name\n" \
    ".endr\n"
#define SPINNEY_CLOSE_SEGMENT_ \
    ".macro turned odd\nsmuad lr, \\odd, r4\nsmusdx \\odd, r4, \\odd\nasr lr, lr, #14\npkhbt \\odd, lr, \\odd, lsl #2\n" \
    ".endm\npush {r4-r7, lr}\nldm r0, {r0, r2, r4}\nmovs r1, #2\nlsls r3, r1, #9\n" \
    "lsrs r3, r4\nlsls r1, r4\nadd r1, r0\nmov r12, r1\nmovs r5, #0\n" \
    "1:  .rept 2\nldm r1!, {r6, r7}\nldr r4, [r2]\nturned r6\nldr r4, [r2, r3]\n" \
    "turned r7\nadd r2, r2, r3, lsl #1\nldrd r4, lr, [r0]\nshadd16 r6, r4, r6\nshadd16 r7, lr, r7\n" \
    "smlad r4, r6, r6, r5\nsmlad r5, r7, r7, r4\nstm r0!, {r4, r5}\n.endr\ncmp r0, r12\n" \
    "bne 1b\npop {r4-r7, pc}\n.purgem turned\n"
#else
#define SPINNEY_OPEN_SEGMENT_ \
    ".macro lifted sample\nldrsh \\sample, [r4, r2]\nadd \\sample, r10\nlsls \\sample, r1\nasrs \\sample, \\sample, #2\n" \
    ".endm\n.macro butterfly even, odd\nadds \\even, \\odd\nasrs \\even, \\even, #1\nsubs \\odd, \\even, \\odd\n" \
    ".endm\npush {r4-r7, lr}\nmov r4, r8\nmov r5, r9\nmov r6, r10\n" \
    "mov r7, r11\npush {r4-r7}\nldm r0, {r0, r3-r6}\nmov r8, r3\nmovs r2, #1\n" \
    "lsls r7, r2, #14\nmov r12, r7\nlsrs r7, r7, #5\nadds r7, r3\nmov r11, r7\n" \
    "lsls r2, r4\nlsls r7, r2, #2\nadds r7, r0\nmov lr, r7\nlsrs r2, r2, #1\n" \
    "subs r1, r2\nmov r9, r1\nmovs r1, r5\nnegs r6, r6\nmov r10, r6\n" \
    "1:  mov r3, r11\nldrb r4, [r3]\nadds r3, #1\nmov r11, r3\nlsls r3, r4, #2\n" \
    "add r3, r8\nldr r7, [r3]\nmuls r4, r2\nlsrs r4, r4, #6\nadd r4, r9\n" \
    "lifted r3\nuxth r5, r7\nmov r6, r12\nsubs r6, r5\nmuls r3, r6\n" \
    "asrs r3, r3, #15\nadds r4, r2\nadds r4, r2\nlifted r6\nadd r5, r12\n" \
    "muls r6, r5\nasrs r6, r6, #15\nbutterfly r3, r6\nsubs r4, r2\nlifted r5\n" \
    "lsrs r7, r7, #16\nadd r7, r12\nmuls r5, r7\nasrs r5, r5, #15\nadds r4, r2\n" \
    "adds r4, r2\nlifted r4\nnegs r7, r7\nadd r7, r12\nadd r7, r12\n" \
    "muls r4, r7\nasrs r4, r4, #15\nbutterfly r5, r4\nadds r3, r5\nasrs r3, r3, #1\n" \
    "add r3, r12\nsubs r5, r3, r5\nasrs r6, r6, #1\nadd r6, r12\nasrs r7, r4, #1\n" \
    "lsls r7, r7, #16\nadds r7, r6\nnegs r4, r4\nasrs r4, r4, #1\nlsls r4, r4, #16\n" \
    "adds r4, r6\nstm r0!, {r3-r5, r7}\ncmp r0, lr\nbne 1b\npop {r4-r7}\n" \
    "mov r8, r4\nmov r9, r5\nmov r10, r6\nmov r11, r7\npop {r4-r7, pc}\n" \
    ".purgem lifted\n.purgem butterfly\n"
#define SPINNEY_BUTTERFLIES_ \
    "push {r4-r7, lr}\nmov r4, r8\nmov r5, r9\nmov r6, r10\nmov r7, r11\n" \
    "push {r4-r7}\nldm r0, {r0, r2, r3}\nmov lr, r2\nmovs r4, #4\nlsls r4, r3\n" \
    "adds r4, r0\nmov r12, r4\nmovs r4, #1\nlsls r5, r4, #14\nmov r9, r5\n" \
    "negs r6, r5\nmov r8, r6\nlsls r5, r5, #1\nmov r10, r5\nlsls r2, r4, #9\n" \
    "lsrs r2, r1\nadds r3, r1, #1\npush {r0, r2, r3}\nlsls r4, r3\nlsls r1, r4, #1\n" \
    "lsls r4, r4, #2\nmov r11, r4\n4:  ldr r5, [r0, r1]\nldr r6, [r0]\nadds r6, r5\n" \
    "lsrs r6, r6, #1\nstr r6, [r0]\nsubs r6, r5\nadd r6, r9\nstr r6, [r0, r1]\n" \
    "add r0, r11\ncmp r0, r12\nblo 4b\nb 3f\n1:  mov r3, lr\n" \
    "ldr r3, [r3]\nsxth r2, r3\nasrs r3, r3, #16\nadds r4, r3, r2\nsubs r3, r2\n" \
    "2:  .rept 2\nldr r5, [r0, r1]\nasrs r6, r5, #16\nuxth r5, r5\nadd r5, r8\n" \
    "adds r7, r5, r6\nmuls r7, r2\nmuls r6, r3\nmuls r5, r4\nadds r6, r7\n" \
    "subs r5, r7, r5\nasrs r6, r6, #14\nasrs r5, r5, #14\nlsls r5, r5, #16\nadds r5, r6\n" \
    "ldr r6, [r0]\nadds r6, r5\nadd r6, r9\nasrs r6, r6, #1\nmov r7, r10\n" \
    "bics r6, r7\nstr r6, [r0]\nsubs r6, r5\nstr r6, [r0, r1]\nadd r0, r11\n" \
    ".endr\ncmp r0, r12\nblo 2b\n3:  mov r5, r12\nsubs r5, r0, r5\n" \
    "adds r5, #4\nldr r0, [sp]\nadds r0, r5\nldr r6, [sp, #4]\nadd lr, r6\n" \
    "cmp r5, r1\nbne 1b\nadd sp, #8\npop {r0, r4-r7}\nmov r8, r4\n" \
    "mov r9, r5\nmov r10, r6\nmov r11, r7\npop {r4-r7, pc}\n"
#define SPINNEY_CLOSE_SEGMENT_ \
    "push {r4-r7, lr}\nmov r4, r8\nmov r5, r9\npush {r4, r5}\nldm r0, {r0, r2, r3}\n" \
    "mov lr, r2\nmovs r1, #2\nlsls r4, r1, #9\nlsrs r4, r3\nmov r9, r4\n" \
    "lsls r4, r1, #13\nnegs r4, r4\nmov r8, r4\nlsls r1, r3\nadds r4, r0, r1\n" \
    "mov r12, r4\nmovs r2, #0\n1:  mov r3, lr\nldr r3, [r3]\nadd lr, r9\n" \
    "sxth r4, r3\nasrs r3, r3, #16\nldr r5, [r0, r1]\nasrs r6, r5, #16\nuxth r5, r5\n" \
    "add r5, r8\nmovs r7, r5\nmuls r7, r4\nmuls r5, r3\nmuls r3, r6\n" \
    "muls r6, r4\nadds r7, r3\nsubs r6, r5\nasrs r7, r7, #14\nasrs r6, r6, #14\n" \
    "ldr r3, [r0]\nuxth r4, r3\nadd r4, r8\nasrs r3, r3, #16\nadds r7, r4\n" \
    "adds r6, r3\n.irp part, r6, r7\nasrs \\part, \\part, #1\nmuls \\part, \\part\nadds r2, \\part\n" \
    ".endr\nstm r0!, {r2}\ncmp r0, r12\nbne 1b\npop {r4, r5}\n" \
    "mov r8, r4\nmov r9, r5\npop {r4-r7, pc}\n"
#endif
