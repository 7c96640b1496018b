"""Prints a kernel's assembly: the macros made from its circuits, then the code that uses them."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from slicer import aes, camellia, gfni, kasumi, misty1, serpent
from slicer.macro import Macro, word_macros
from slicer.target import (
    INTEGER,
    INTEGER_ARGUMENTS,
    MMX_ARGUMENTS,
    XMM,
    XMM_ARGUMENTS,
    XMM_ARGUMENTS_32,
    ZMM,
    Target,
)

HERE = Path(__file__).resolve().parent


def files(*names: str, folder: Path = HERE / "kernels") -> list[str]:
    return [(folder / f"{name}.inc").read_text(encoding="utf-8") for name in names]


def sliced(
    target: Target, macros: Callable[[Target], Iterable[Macro]], *names: str, entry: str = ""
) -> list[str]:
    return [
        f".set SLICE, {target.slice_bytes}\n.set KEY_SLICE, {target.key_bytes}\n",
        *(macro.text() for macro in (*macros(target), *word_macros(target))),
        *files("frame", *names),
        *([f"sliced_cipher {entry}\n"] if entry else []),
        *(files("ones") if target is XMM else []),
    ]


def scalar_serpent(name: str, streams: int) -> list[str]:
    registers = ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "r8d", "r9d", "r10d", "r11d"]
    words = [registers[4 * i : 4 * i + 4] for i in range(streams)]
    return [
        serpent.rounds(INTEGER_ARGUMENTS, words, spare=registers[4 * streams :][:3]),
        *files("scalar", "scalar-blocks", "linear", "function", folder=HERE.parent / "serpent"),
        f"serpent_function {name}, {streams}\n",
    ]


def vector_serpent() -> list[str]:
    return [
        serpent.rounds(XMM_ARGUMENTS, [XMM.registers[:4]], spare=XMM.registers[4:7]),
        *files("vector", "vector-blocks", "linear", "function", folder=HERE.parent / "serpent"),
        "serpent_function serpent_x4, 4\n",
        *files("ones"),
    ]


def serpent_32(name: str, target: Target, words: str, registers: list[str]) -> list[str]:
    return [
        serpent.rounds(target, [registers[:4]], spare=registers[4:7]),
        *files("function-32", folder=HERE.parent / "common"),
        *files(words, "linear", "function-32", folder=HERE.parent / "serpent"),
        f"serpent_function {name}, {registers[-1]}\n",
    ]


KERNELS: dict[str, Callable[[], list[str]]] = {
    "aes-64": partial(sliced, INTEGER, aes.macros, "aes", entry="aes_bitslice64, 16, 2*BLOCK"),
    "aes-128": partial(sliced, XMM, aes.macros, "aes", entry="aes_bitslice128, 16, 2*BLOCK"),
    "aes-128-ctr": partial(sliced, XMM, aes.macros, "aes", "transpose", "aes-ctr"),
    "aes-512": partial(sliced, ZMM, aes.macros, "aes", entry="aes_bitslice512, 16, 2*BLOCK"),
    "camellia-gfni": lambda: [
        gfni.camellia_maps(),
        *files("function", folder=HERE.parent / "common"),
        *files("gfni", folder=HERE.parent / "camellia"),
    ],
    "camellia-64": partial(
        sliced, INTEGER, camellia.macros, "camellia", entry="camellia_bitslice64, 16, 3*HALF"
    ),
    "camellia-128": partial(
        sliced, XMM, camellia.macros, "camellia", entry="camellia_bitslice128, 16, 3*HALF"
    ),
    "kasumi-128": partial(sliced, XMM, kasumi.macros, "kasumi"),
    "misty1-128": partial(sliced, XMM, misty1.macros, "misty1"),
    "convert": lambda: [f".set SLICE, {XMM.slice_bytes}\n", *files("frame", "transpose", "convert")],
    "serpent": partial(scalar_serpent, "serpent", 1),
    "serpent-x2": partial(scalar_serpent, "serpent_x2", 2),
    "serpent-x4": vector_serpent,
    "serpent-32": partial(
        serpent_32,
        "serpent_32",
        INTEGER_ARGUMENTS,
        "scalar",
        ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp"],
    ),
    "serpent-32-x2": partial(serpent_32, "serpent_32_x2", MMX_ARGUMENTS, "mmx", [f"mm{i}" for i in range(8)]),
    "serpent-32-x4": partial(
        serpent_32, "serpent_32_x4", XMM_ARGUMENTS_32, "vector", [f"xmm{i}" for i in range(8)]
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", choices=KERNELS)
    kernel = parser.parse_args().kernel
    print(f"# Made by workloads/bitslice/generate.py {kernel}\n.intel_syntax noprefix\n")
    print(*KERNELS[kernel](), '.section .note.GNU-stack, "", @progbits', sep="\n")
