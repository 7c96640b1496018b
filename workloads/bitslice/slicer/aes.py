"""The circuits of AES (FIPS 197). kernels/aes.inc makes rounds of them."""

from .circuit import Gate
from .field import Field, linear_map
from .macro import Macro
from .target import Target
from .tower import Design, InversionSbox

MODULUS = 0x11B

# The affine map's constant, 0x63, passes through MixColumns unchanged, and the subkeys take it up.
SBOX = InversionSbox(
    Field(MODULUS),
    before=range(256),
    after=linear_map([(0x1F << i | 0x1F >> 8 - i) & 0xFF for i in range(8)]),
)
DESIGN = Design(gf16_basis=(81, 189), gf256_basis=(84, 120), seed=1)


def sbox(target: Target, design: Design = DESIGN) -> Macro:
    macro = Macro("sbox", target, "to = S(from) ^ 0x63, on the 8 slices of a byte.")
    to, source = macro.slices("to", 8), macro.slices("from", 8)
    for address, wire in zip(to, SBOX.build(macro, [macro.load(bit) for bit in source], design), strict=True):
        macro.store(address, wire)
    return macro


def mix_column(target: Target) -> Macro:
    """Row i becomes 2 t[i] + a[i + 1] + t[i + 2], where t[i] = a[i] + a[i + 1].

    Doubling moves each bit of t up by one, so the work goes a bit at a time, with little to remember.
    """
    macro = Macro(
        "mix_column", target, "to = MixColumns(from) ^ key, on the 32 slices of a column.", attempts=0
    )
    to, source, key = macro.slices("to", 32), macro.slices("from", 32), macro.key_slices("key", 32)

    def a(row: int, bit: int) -> Gate:
        return macro.load(source[8 * (row % 4) + 7 - bit])

    def t(row: int, bit: int) -> Gate:
        return macro.xor(a(row, bit), a(row + 1, bit))

    for bit in range(8):
        macro.section(f"bit {bit}")
        doubled = [t(row, (bit - 1) % 8) for row in range(4)]
        if bit > 0 and MODULUS >> bit & 1:
            doubled = [macro.xor(doubled[row], t(row, 7)) for row in range(4)]
        sums = [macro.xor(doubled[row], a(row + 1, bit)) for row in range(4)]
        neighbours = [t(row, bit) for row in range(4)]
        for row in range(4):
            place = 8 * row + 7 - bit
            macro.store(to[place], macro.xor(sums[row], macro.operand(key[place]), neighbours[row - 2]))
    return macro


def macros(target: Target) -> list[Macro]:
    return [sbox(target), mix_column(target)]
