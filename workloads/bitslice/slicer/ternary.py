"""Code for AVX-512, where one instruction computes any function of three inputs, and registers are plenty."""

from collections import Counter
from collections.abc import Callable, Sequence

from .circuit import Circuit, Gate

BROADCAST = "{1to8}"
COLUMNS = (0xF0, 0xCC, 0xAA)  # of the three inputs, in a truth table
OPERATIONS: dict[str, Callable[..., int]] = {
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "andn": lambda a, b: ~a & b,
    "not": lambda a: ~a,
}


def merge_gates(circuit: Circuit) -> dict[Gate, list[Gate]]:
    """Takes each gate with one use into its user, if that leaves three inputs at most.

    Returns the inputs of the gates that are left, in order.
    """
    uses = Counter(wire for gate in circuit.gates() for wire in gate.inputs)
    inputs: dict[Gate, list[Gate]] = {}
    for gate in circuit.gates():
        own = list(dict.fromkeys(gate.inputs))
        for wire in gate.inputs:
            if gate.op == "store" or uses[wire] > 1 or wire not in inputs:
                continue
            merged = list(dict.fromkeys([*(other for other in own if other is not wire), *inputs[wire]]))
            if len(merged) <= len(COLUMNS):
                own = merged
                del inputs[wire]
        inputs[gate] = own
    return inputs


def truth_table(gate: Gate, inputs: Sequence[Gate]) -> int:
    if gate in inputs:
        return COLUMNS[inputs.index(gate)]
    return OPERATIONS[gate.op](*(truth_table(wire, inputs) for wire in gate.inputs)) & 0xFF


def compile_circuit(circuit: Circuit, registers: Sequence[str]) -> list[tuple[Gate, str]]:
    """Each line, with the gate that it serves. No store may overwrite an input of the circuit."""
    circuit.prune()
    return _Writer(merge_gates(circuit), registers).write()


class _Writer:
    def __init__(self, gates: dict[Gate, list[Gate]], registers: Sequence[str]) -> None:
        self._gates = gates
        self._uses = Counter(wire for inputs in gates.values() for wire in inputs)
        self._free = list(reversed(registers))
        self._register: dict[Gate, str] = {}
        self._lines: list[str] = []

    def write(self) -> list[tuple[Gate, str]]:
        served = []
        for gate, inputs in self._gates.items():
            if gate.op == "store":
                self._lines.append(f"vmovdqa64 {gate.address}, {self._in_register(inputs[0])}")
                self._release(inputs)
            else:
                self._compute(gate, inputs)
            served += [(gate, line) for line in self._lines]
            self._lines.clear()
        return served

    def _compute(self, gate: Gate, inputs: list[Gate]) -> None:
        # The first operand is overwritten, so it had better be dead; the last may stay in memory.
        order = sorted(inputs, key=lambda wire: (self._stays_in_memory(wire), self._uses[wire] > 1))
        places = [self._in_register(wire) for wire in order[:-1]]
        stays = len(order) > 1 and self._stays_in_memory(order[-1])
        places.append(order[-1].address if stays else self._in_register(order[-1]))
        if set(order) == set(gate.inputs) and gate.op in ("xor", "and", "or"):
            self._release(inputs)
            self._lines.append(f"vp{gate.op}q {self._take(gate)}, {places[0]}, {places[-1]}")
            return
        if self._uses[order[0]] > 1:
            self._lines.append(f"vmovdqa64 {self._take(gate)}, {places[0]}")
        else:
            self._register[gate] = self._register.pop(order[0])
        places = [*[self._register[gate]] * (len(COLUMNS) + 1 - len(places)), *places[1:]]
        padded = [*[order[0]] * (len(COLUMNS) - len(order)), *order]
        self._lines.append(f"vpternlogq {', '.join(places)}, {truth_table(gate, padded):#04x}")
        self._release(inputs)

    def _stays_in_memory(self, wire: Gate) -> bool:
        return wire not in self._register and self._uses[wire] == 1

    def _in_register(self, wire: Gate) -> str:
        if wire not in self._register:
            load = "vpbroadcastq" if wire.address.endswith(BROADCAST) else "vmovdqa64"
            self._lines.append(f"{load} {self._take(wire)}, {wire.address.removesuffix(BROADCAST)}")
        return self._register[wire]

    def _take(self, wire: Gate) -> str:
        if not self._free:
            raise ValueError("the circuit has more live values than there are registers")
        self._register[wire] = self._free.pop()
        return self._register[wire]

    def _release(self, inputs: list[Gate]) -> None:
        self._uses.subtract(inputs)
        dead = [wire for wire in inputs if self._uses[wire] == 0 and wire in self._register]
        self._free += map(self._register.pop, dead)
