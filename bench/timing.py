"""The cycles that each core takes for a block of code, with no flash wait states."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Block:
    instructions: int
    cycles: int
    # The cycles more, if the next block does not follow this one.
    jump: int


def instructions(code: bytes, is_wide: Callable[[int], bool]) -> list[tuple[int, int]]:
    """The first and the second halfword of each instruction."""
    halves = [int.from_bytes(code[at : at + 2], "little") for at in range(0, len(code) + 2, 2)]
    found, at = [], 0
    while at < len(halves) - 1:
        found.append((halves[at], halves[at + 1]))
        at += 2 if is_wide(halves[at]) else 1
    return found


def m0plus_cycles(op: int) -> int:
    """From the instruction summary of the Cortex-M0+ manual. A conditional branch takes one more if it is taken."""
    registers = (op & 0xFF).bit_count()
    if op >= 0xE800:  # BL, barriers and special registers
        return 3
    if op >= 0xE000 or op & 0xFF00 == 0x4700 or op & 0xFD87 == 0x4487:  # B; BX and BLX; ADD and MOV to PC
        return 2
    if 0x4800 <= op < 0xA000:  # one load or store
        return 2
    if op & 0xF000 == 0xC000:  # LDM and STM
        return 1 + registers
    if op & 0xFE00 == 0xB400:  # PUSH, with LR in bit 8
        return 1 + registers + (op >> 8 & 1)
    if op & 0xFE00 == 0xBC00:  # POP, with PC in bit 8
        return 1 + registers + 3 * (op >> 8 & 1)
    return 1


def m4_cycles(op: int, second: int) -> int:
    """The slow end of each range in the Cortex-M4 manual's instruction summary, less the refill after a jump."""
    if op < 0xE800:
        is_jump = op >= 0xD000 or op & 0xFC00 == 0x4400
        return 1 if is_jump else m0plus_cycles(op) - (2 if op & 0xFF00 == 0xBD00 else 0)
    if op & 0xFE40 == 0xE800:  # LDM and STM
        return 1 + second.bit_count()
    if op & 0xFE40 == 0xE840:  # LDRD, STRD and table branches
        return 3
    if op & 0xFE00 == 0xF800:  # one load or store
        return 2
    if op & 0xFFD0 == 0xFB90:  # division
        return 12
    if op & 0xFE00 == 0xEC00:  # the FPU's loads and stores, of one register or of several
        return 2 if op & 0x120 == 0x100 or op & 0x1E0 == 0x40 else 1 + (second & 0xFF)
    if op & 0xFF00 == 0xEE00 and not second & 0x10:
        is_slow = op & 0xB0 == 0x80 or (op & 0xBF == 0xB1 and second & 0xC0 == 0xC0)  # VDIV and VSQRT
        return 14 if is_slow else 3 if op & 0xB0 in (0x00, 0x10, 0x90, 0xA0) else 1
    return 1


def ibex_cycles(op: int, second: int) -> int:
    """From the table of stalls in the manual of lowRISC's Ibex, with the fast multiplier, less those after a jump."""
    if op & 3 != 3:
        return 2 if op & 3 != 1 and op >> 13 in (2, 6) else 1
    if op & 0x7F == 0x33 and second >> 9 == 1:  # MUL, its high halves, and division
        return (3, 4, 4, 4, 38, 38, 38, 38)[op >> 12 & 7]
    return 2 if op & 0x7F in (0x03, 0x23) else 1


def block(cpu: str, code: bytes) -> Block:
    if cpu == "rv32":
        ops = instructions(code, lambda op: op & 3 == 3)
        return Block(len(ops), sum(ibex_cycles(*op) for op in ops), 2)
    ops = instructions(code, lambda op: op >= 0xE800)
    if cpu == "m4f":
        return Block(len(ops), sum(m4_cycles(*op) for op in ops), 3)
    return Block(len(ops), sum(m0plus_cycles(op) for op, _ in ops), 0xD000 <= ops[-1][0] < 0xDE00)
