"""The circuits of Camellia, whose designers define s1(x) = h(g(f(x ^ 0xc5))) ^ 0x6e, with g an inversion.

kernels/camellia.inc makes rounds of them. The subkeys take up 0xc5, and the P-function 0x6e.
"""

from collections.abc import Callable, Sequence
from operator import xor
from typing import TypeVar

from .field import Field, linear_map
from .macro import Macro
from .target import Target
from .tower import Design, InversionSbox

Value = TypeVar("Value")

MODULUS = 0x169

# The input bits that each output bit sums; bit 1 is the most significant.
F = ("26", "17", "358", "38", "47", "25", "18", "46")
H = ("256", "26", "47", "28", "37", "18", "15", "36")

# What 0x6e becomes in each byte of the F-function: s1, s2, s3, s4, s2, s3, s4, s1.
OUTPUT_CONSTANTS = (0x6E, 0xDC, 0x37, 0x6E, 0xDC, 0x37, 0x6E, 0x6E)


def _table(rows: Sequence[str]) -> list[int]:
    return linear_map(
        [sum(0x80 >> i for i, row in enumerate(rows) if str(8 - bit) in row) for bit in range(8)]
    )


def maps_around_inversion() -> tuple[Field, list[int], list[int]]:
    """The field, and the tables of the linear maps before and after it.

    g reads a byte in the basis 1, alpha, alpha^2, alpha^3, and the same times beta.
    """
    field, beta = Field(MODULUS), 2
    alpha = field.power(beta, 238)
    element = linear_map(
        [field.multiply(field.power(alpha, i % 4), field.power(beta, i // 4)) for i in range(8)]
    )
    h = _table(H)
    return field, [element[x] for x in _table(F)], [h[element.index(x)] for x in range(256)]


SBOX = InversionSbox(*maps_around_inversion())
DESIGN = Design(gf16_basis=(109, 1), gf256_basis=(12, 49), seed=16)


def sbox(target: Target, design: Design = DESIGN) -> Macro:
    comment = "to <<< to_turn = s1((from ^ key) <<< turn) without its constants, on the 8 slices of a byte."
    macro = Macro("sbox", target, comment)
    to = macro.slices("to", 8, turn="to_turn")
    source, key = macro.slices("from", 8, turn="turn"), macro.slices("key", 8, turn="turn")
    byte = [macro.xor(macro.operand(source[i]), macro.operand(key[i])) for i in range(8)]
    for address, wire in zip(to, SBOX.build(macro, byte, design), strict=True):
        macro.store(address, wire)
    return macro


def _p(values: Sequence[Value], add: Callable[[Value, Value], Value]) -> list[Value]:
    """The P-function as four steps, each of which adds one half, rotated, to the other."""
    left, right = list(values[:4]), list(values[4:])
    for turn in (1, 2, 3, 3):
        left, right = right, [add(left[i], right[(i + turn) % 4]) for i in range(4)]
    return right + left


def p_function(target: Target) -> Macro:
    macro = Macro("p_function", target, "half ^= P(from ^ the S-boxes' constants), on 64 slices.", attempts=0)
    half, source = macro.slices("half", 64), macro.slices("from", 64)
    constants = _p(OUTPUT_CONSTANTS, xor)
    for place in range(8):
        macro.section(f"bit {7 - place} of each byte")
        mixed = _p([macro.load(address) for address in source[place::8]], macro.xor)
        for address, wire, constant in zip(half[place::8], mixed, constants, strict=True):
            total = macro.xor(wire, macro.operand(address))
            macro.store(address, macro.gate("not", total) if constant << place & 0x80 else total)
    return macro


def fl(target: Target, inverse: bool) -> Macro:
    name, function = ("fl_inverse", "the inverse of FL") if inverse else ("fl", "FL")
    macro = Macro(name, target, f"Applies {function} to the 64 slices at half.", attempts=0)
    half, key = macro.slices("half", 64), macro.slices("key", 64)
    x = [macro.load(address) for address in half]

    def update(place: int, op: str, other: int) -> None:
        x[place] = macro.xor(macro.gate(op, macro.operand(key[other]), x[other]), x[place])
        macro.store(half[place], x[place])

    # right ^= (left & key) <<< 1 and left ^= right | key, bit by bit, so that each slice is read once.
    if inverse:
        update(0, "or", 32)
        for i in range(1, 32):
            update(i, "or", 32 + i)
            update(31 + i, "and", i)
        update(63, "and", 0)
    else:
        update(63, "and", 0)
        for i in range(31):
            update(32 + i, "and", i + 1)
            update(i, "or", 32 + i)
        update(31, "or", 63)
    return macro


def macros(target: Target) -> list[Macro]:
    return [sbox(target), p_function(target), fl(target, inverse=False), fl(target, inverse=True)]
