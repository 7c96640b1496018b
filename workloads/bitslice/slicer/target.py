"""The register files that a circuit can run on."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    slice_bytes: int
    registers: tuple[str, ...]  # those with the shortest encodings first
    formats: Mapping[str, str]  # the instruction for each gate, and for a move
    spill_area: str
    pointers: tuple[str, ...] = ()  # spare registers that a macro may aim at its operands
    is_ternary: bool = False  # it has three-input logic, and broadcasts each slice of a key from 8 bytes

    @property
    def key_bytes(self) -> int:
        return 8 if self.is_ternary else self.slice_bytes


_INTEGER_FORMATS = {
    "mov": "mov {0}, {1}",
    "xor": "xor {0}, {1}",
    "and": "and {0}, {1}",
    "or": "or {0}, {1}",
    "not": "not {0}",
}

# These are a byte shorter than movdqa, pxor and the like (Matsui and Nakajima 2007, section 2).
_XMM_FORMATS = {
    "mov": "movaps {0}, {1}",
    "xor": "xorps {0}, {1}",
    "and": "andps {0}, {1}",
    "andn": "andnps {0}, {1}",
    "or": "orps {0}, {1}",
    "not": "xorps {0}, [rip + all_ones]",
}

# For code that also shifts: these run in the same unit as the shifts.
_PACKED_INTEGER_FORMATS = {
    "mov": "movdqa {0}, {1}",
    "xor": "pxor {0}, {1}",
    "and": "pand {0}, {1}",
    "or": "por {0}, {1}",
    "not": "pxor {0}, [rip + all_ones]",
}

# r15 holds the subkeys' address.
INTEGER = Target(
    slice_bytes=8,
    registers=("rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", *(f"r{i}" for i in range(8, 15))),
    formats=_INTEGER_FORMATS,
    spill_area="rsp",
)

XMM = Target(
    slice_bytes=16,
    registers=tuple(f"xmm{i}" for i in range(16)),
    formats=_XMM_FORMATS,
    spill_area="rbp - 128",
    pointers=("rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9"),
)

ZMM = Target(64, tuple(f"zmm{i}" for i in range(32)), formats={}, spill_area="", is_ternary=True)

# For macros that are given their registers as arguments, and have no frame to spill to.
_ARGUMENTS = tuple(f"\\r{i}" for i in range(7))
INTEGER_ARGUMENTS = Target(slice_bytes=4, registers=_ARGUMENTS, formats=_INTEGER_FORMATS, spill_area="")
XMM_ARGUMENTS = Target(slice_bytes=16, registers=_ARGUMENTS, formats=_PACKED_INTEGER_FORMATS, spill_area="")

# In 32-bit code, the eighth register holds all ones.
XMM_ARGUMENTS_32 = Target(16, _ARGUMENTS, {**_PACKED_INTEGER_FORMATS, "not": "pxor {0}, xmm7"}, spill_area="")
MMX_ARGUMENTS = Target(
    8, _ARGUMENTS, {**_PACKED_INTEGER_FORMATS, "mov": "movq {0}, {1}", "not": "pxor {0}, mm7"}, spill_area=""
)
