"""Camellia's S-boxes as affine maps around the inversion in AES's field, which GFNI has."""

from collections.abc import Sequence
from functools import reduce
from operator import xor

from . import aes, camellia
from .field import Field, linear_map


def _isomorphism(modulus: int) -> list[int]:
    """From the field with this modulus to AES's: x goes to a root of the modulus."""
    field = Field(aes.MODULUS)
    exponents = [i for i in range(9) if modulus >> i & 1]
    root = next(x for x in range(1, 256) if reduce(xor, (field.power(x, i) for i in exponents)) == 0)
    return linear_map([field.power(root, i) for i in range(8)])


def _rotated(byte: int, count: int) -> int:
    return (byte << count | byte >> 8 - count) & 0xFF


def _definition(name: str, table: Sequence[int]) -> str:
    """An affine map as GFNI takes it: a constant, and a matrix whose last row is in the lowest byte."""
    rows = [sum(((table[1 << i] ^ table[0]) >> bit & 1) << i for i in range(8)) for bit in range(8)]
    return f".set {name}_constant, {table[0]:#04x}\n.L{name}: .quad 0x{bytes(rows).hex()}\n"


def camellia_maps() -> str:
    _, before, after = camellia.maps_around_inversion()
    to_aes = _isomorphism(camellia.MODULUS)
    first = [to_aes[before[x ^ 0xC5]] for x in range(256)]
    last = [after[to_aes.index(y)] ^ 0x6E for y in range(256)]
    maps = {
        "before1": first,
        "before4": [first[_rotated(x, 1)] for x in range(256)],
        "after1": last,
        "after2": [_rotated(y, 1) for y in last],
        "after3": [_rotated(y, 7) for y in last],
        "top_bit": [x >> 7 for x in range(256)],
    }
    return ".section .rodata\n.p2align 3\n" + "".join(_definition(*each) for each in maps.items())
