"""A circuit with named operands, written out as an assembler macro."""

from collections import Counter
from textwrap import wrap

from . import ternary
from .allocate import Code, Place, Spill
from .circuit import Circuit, Gate
from .schedule import best_code
from .target import Target

REACH = 16  # the XMM slices that a one-byte offset, -128 to 127, reaches from a pointer
SPILL_SLICES = 32  # as in kernels/frame.inc


class Macro(Circuit):
    def __init__(self, name: str, target: Target, comment: str, attempts: int = 40) -> None:
        """The scheduler tries `attempts` orders besides the one in which the gates are built."""
        super().__init__()
        self.name = name
        self.parameters: list[str] = []
        self._target = target
        self._comment = comment
        self._attempts = attempts
        self._pointer_loads: list[str] = []

    def slices(self, parameter: str, count: int, turn: str = "") -> list[str]:
        """Declares a parameter that is the address of `count` slices, and returns the address of each.

        `turn` names a further parameter: the bits by which the value is read as rotated left.
        """
        self.parameters += [name for name in (parameter, turn) if name and name not in self.parameters]
        size = self._target.slice_bytes
        if self._target.pointers:
            bases = [f"{self._pointer_to(parameter, i * size + 128)} - 128" for i in range(0, count, REACH)]
            places = [(bases[i // REACH], i % REACH) for i in range(count)]
        else:
            places = [(f"\\{parameter}", i) for i in range(count)]
        if turn:
            return [f"[{base} + (({i} + \\{turn}) & {count - 1})*{size}]" for base, i in places]
        return [f"[{base} + {i}*{size}]" for base, i in places]

    def key_slices(self, parameter: str, count: int) -> list[str]:
        """The same for slices of a key, which are alike in every lane."""
        if not self._target.is_ternary:
            return self.slices(parameter, count)
        self.parameters.append(parameter)
        return [f"qword ptr [\\{parameter} + {i}*8]{ternary.BROADCAST}" for i in range(count)]

    def compile(self) -> Code:
        return best_code(self, len(self._target.registers), self._attempts)

    def text(self, code: Code | None = None) -> str:
        if self._target.is_ternary:
            lines = ternary.compile_circuit(self, self._target.registers)
        else:
            lines = self._lines(code or self.compile())
        titles = {gate: section.title for section in self.sections for gate in section.gates}
        body, title = list(self._pointer_loads), ""
        for gate, line in lines:
            if titles[gate] != title:
                title = titles[gate]
                body.append(f"# {title}")
            body.append(line)
        length = len(self._pointer_loads) + len(lines)
        head = [f"# {line}" for line in wrap(f"{self._comment} {length} instructions.", 108)]
        head.append(f".macro {self.name} {', '.join(self.parameters)}")
        return "\n".join([*head, *(f"    {line}" for line in body), ".endm", ""])

    def _lines(self, code: Code) -> list[tuple[Gate, str]]:
        names = self._register_names(code)
        lines = []
        for op, destination, source, gate in code.instructions:
            operands = (self._operand(place, names) for place in (destination, source) if place is not None)
            lines.append((gate, self._target.formats[op].format(*operands)))
        return lines

    def _pointer_to(self, parameter: str, offset: int) -> str:
        pointer = self._target.pointers[len(self._pointer_loads)]
        self._pointer_loads.append(f"lea {pointer}, [\\{parameter} + {offset}]")
        return pointer

    def _register_names(self, code: Code) -> dict[int, str]:
        """The busiest registers get the shortest encodings, unless the caller passes values in them."""
        if self.arguments:
            return dict(enumerate(self._target.registers))
        places = (place for step in code.instructions for place in (step.destination, step.source))
        uses = Counter(place for place in places if isinstance(place, int))
        return {number: self._target.registers[rank] for rank, (number, _) in enumerate(uses.most_common())}

    def _operand(self, place: Place, names: dict[int, str]) -> str:
        if isinstance(place, Spill):
            if place.slot >= SPILL_SLICES or not self._target.spill_area:
                raise ValueError(f"{self.name} spills more values than the frame has room for")
            return f"[{self._target.spill_area} + {place.slot}*{self._target.slice_bytes}]"
        return names[place] if isinstance(place, int) else place


def word_macros(target: Target) -> list[Macro]:
    """What every cipher needs. Each uses one register, so the caller may keep an address in r14."""
    copy = Macro("copy_word", target, "to = from, on 16 slices.", attempts=0)
    for to, source in zip(copy.slices("to", 16), copy.slices("from", 16), strict=True):
        copy.store(to, copy.operand(source))
    xor = Macro("xor_word", target, "to = left ^ right, on 16 slices.", attempts=0)
    operands = xor.slices("to", 16), xor.slices("left", 16), xor.key_slices("right", 16)
    for to, left, right in zip(*operands, strict=True):
        xor.store(to, xor.xor(xor.operand(left), xor.operand(right)))
    return [copy, xor]
