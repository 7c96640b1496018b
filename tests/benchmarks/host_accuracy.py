#!/usr/bin/env python3
"""Measures kernels on this machine, and compares pipescope's predictions, and llvm-mca's, with the result.

tests/benchmarks/host_accuracy.py loops --seed 2 --save models/measured/zen4-loops.toml
tests/benchmarks/host_accuracy.py workloads
"""

import argparse
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import generated_loops

ROOT = Path(__file__).resolve().parents[2]
ATTEMPTS = 3  # to find a quiet moment
MCA_ITERATIONS = (
    200,
    400,
)  # the slope between them leaves out the filling of its pipeline
BUILDS = {
    "gcc -O0": ("gcc", "-O0"),
    "gcc -O2": ("gcc", "-O2"),
    "gcc -O3": ("gcc", "-O3 -march=haswell"),
    "clang -O2": ("clang-19", "-O2"),
    "clang -O3": ("clang-19", "-O3 -march=haswell"),
}


class KernelError(Exception):
    """A tool would not take a kernel."""


@dataclass
class Kernel:
    name: str
    kind: str
    arguments: list[str]  # for pipescope
    keys: dict[str, str]  # that name it in a table of measured figures
    file: Path | None = None  # for llvm-mca, which takes no whole functions


@dataclass
class Result:
    kernel: Kernel
    measured: dict[str, Any]  # pipescope's `measured` object
    cpu: str
    predictions: dict[str, float] = field(default_factory=dict)  # by tool

    def error(self, tool: str) -> float:
        """In percent: from the measurement, or from its range if the kernel was unstable."""
        low, high = self.cycles()
        predicted = self.predictions[tool]
        return 100 * (predicted / min(max(predicted, low), high) - 1)

    def cycles(self) -> tuple[float, float]:
        if self.measured["noisy"]:
            return self.measured["low"], self.measured["high"]
        return self.measured["cycles_per_unit"], self.measured["cycles_per_unit"]


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise KernelError(done.stderr.strip())
    return done.stdout


def loops(options: argparse.Namespace, folder: Path) -> list[Kernel]:
    kernels = []
    generate = generated_loops.generate_tight if options.suite == "tight-loops" else generated_loops.generate
    for loop in generate(options.seed, options.count):
        file = folder / f"{loop.name}.s"
        file.write_text("\n".join([".intel_syntax noprefix", *loop.lines, ""]))
        kernels.append(
            Kernel(
                loop.name,
                loop.kind,
                [str(file)],
                {"code": " | ".join(loop.lines)},
                file,
            )
        )
    return kernels


def workloads(options: argparse.Namespace, _: Path) -> list[Kernel]:
    listed = json.loads(output_of([options.pipescope, "list", "--json"]))["workloads"]
    return [
        Kernel(entry["name"], "workloads", [entry["name"]], {"workload": entry["name"]}) for entry in listed
    ]


def libraries(options: argparse.Namespace, _: Path) -> list[Kernel]:
    more = options.suite == "more-libraries"
    path = "tests/benchmarks/kernels/libraries.toml" if more else "models/measured/library-functions.toml"
    table = tomllib.loads((ROOT / path).read_text())
    return [
        Kernel(
            case["name"],
            case["library"],
            [case["library"], "--function", case["function"], "--args", case["args"]],
            {key: case[key] for key in ("library", "function", "args")},
        )
        for case in table["case"]
    ]


def compiled(_: argparse.Namespace, __: Path) -> list[Kernel]:
    def argument(parameter: str) -> str:
        kinds = {"size_t": "n", "float": "floats", "double": "doubles"}
        return kinds.get(re.split(r"\W", parameter.strip())[0], "buf")

    source = ROOT / "tests/benchmarks/kernels/everyday.c"
    kernels = []
    for name, parameters in re.findall(r"^\w+ (\w+)\((.*size_t n.*)\)", source.read_text(), re.MULTILINE):
        call = [str(source), "--function", name, "--args", ",".join(map(argument, parameters.split(",")))]
        for build, (compiler, flags) in BUILDS.items():
            kernels.append(
                Kernel(f"{name} {build}", build, [*call, "--cc", compiler, f"--cflags={flags}"], {})
            )
    return kernels


SUITES: dict[str, tuple[str, Callable[[argparse.Namespace, Path], list[Kernel]]]] = {
    "loops": ("Generated loops", loops),
    "tight-loops": ("Short generated loops with a branch", loops),
    "compiled": ("Everyday C functions", compiled),
    "workloads": ("The built-in workloads", workloads),
    "libraries": ("GMP and OpenSSL functions", libraries),
    "more-libraries": ("Crypto, hash and compression libraries", libraries),
}


def llvm_mca(program: str, file: Path) -> float:
    def total(iterations: int) -> int:
        report = output_of(
            [
                program,
                "-mcpu=native",
                f"-iterations={iterations}",
                "-all-views=false",
                "-summary-view",
                str(file),
            ]
        )
        return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])

    few, many = MCA_ITERATIONS
    return (total(many) - total(few)) / (many - few)


def examine(kernel: Kernel, options: argparse.Namespace) -> Result:
    def ask(command: str, *more: str) -> Any:
        return json.loads(output_of([options.pipescope, command, *kernel.arguments, "--json", *more]))

    for _ in range(ATTEMPTS):
        measured = ask("measure", *(["--quick"] if options.quick else []))["measured"]
        if measured["noise"] != "busy-host":
            break
    prediction = ask("run", "--cpu", options.cpu)["results"][0]
    result = Result(
        kernel,
        measured,
        prediction["cpu"],
        {"pipescope": prediction["cycles_per_unit"]},
    )
    if kernel.file is not None:
        result.predictions["llvm-mca"] = llvm_mca(options.llvm_mca, kernel.file)
    return result


def summary_row(label: str, results: list[Result]) -> str:
    cells = [f"{label:<16}{len(results):>6}"]
    for tool in results[0].predictions:
        errors = [abs(result.error(tool)) for result in results]
        close = 100 * sum(error <= 2 for error in errors) / len(errors)
        cells.append(f"{statistics.mean(errors):>16.1f}%{statistics.median(errors):>7.1f}%{close:>10.0f}%")
    return "".join(cells)


def report(results: list[Result], worst: int) -> None:
    steady = [result for result in results if not result.measured["noisy"]]
    unstable = [result for result in results if result.measured["noise"] == "unstable-kernel"]
    print(f"{results[0].measured['host']}, modelled as {results[0].cpu}\n")
    print(
        f"{'':<16}{'count':>6}"
        + "".join(f"{tool + ' mean':>17}  median  within 2%" for tool in results[0].predictions)
    )
    kinds = dict.fromkeys(result.kernel.kind for result in steady)
    rows = {kind: [result for result in steady if result.kernel.kind == kind] for kind in kinds}
    for label, group in {**rows, "all steady": steady, "unstable": unstable}.items():
        if group:
            print(summary_row(label, group))
    if busy := len(results) - len(steady) - len(unstable):
        print(f"{busy} left out: the host was too busy to measure them")

    print(f"\n{'largest misses':<32}{'measured':>10}{'predicted':>11}{'error':>9}")
    for result in sorted(steady, key=lambda result: -abs(result.error("pipescope")))[:worst]:
        figures = f"{result.cycles()[0]:>10.2f}{result.predictions['pipescope']:>11.2f}"
        print(f"{result.kernel.name:<32}{figures}{result.error('pipescope'):>+8.1f}%")


def report_builds(results: list[Result]) -> None:
    """Of two optimized builds of one function that are over 3% apart, is the faster predicted faster?"""
    builds = [each for each in results if not each.measured["noisy"] and each.kernel.kind != "gcc -O0"]
    right = [
        fast.predictions["pipescope"] < slow.predictions["pipescope"]
        for fast, slow in itertools.permutations(builds, 2)
        if fast.kernel.name.split()[0] == slow.kernel.name.split()[0]
        and slow.cycles()[0] > 1.03 * fast.cycles()[0]
    ]
    print(f"\n{sum(right)} of {len(right)} pairs of optimized builds are ranked right.")


def table_text(title: str, results: list[Result]) -> str:
    """In the format that `pipescope validate` reads. An unstable kernel keeps its range."""
    lines = [
        "# Written by tests/benchmarks/host_accuracy.py; docs/host-accuracy.md gives the method.",
        "format = 1",
        f"title = {json.dumps(title)}",
        f"source = {json.dumps('pipescope measure, ' + results[0].measured['host'])}",
    ]
    for result in results:
        if result.measured["noise"] == "busy-host":
            continue
        low, high = result.cycles()
        cycles = f"{low:.3f}" if low == high else f"[{low:.3f}, {high:.3f}]"
        lines += ["", "[[case]]", f'name = "{result.kernel.name}"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in result.kernel.keys.items()]
        lines.append(f"cycles = {{ {json.dumps(result.cpu)} = {cycles} }}")
    return "\n".join(lines) + "\n"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--seed", type=int, default=2, help="of the loops; the models were tuned on 1 and 3")
    parser.add_argument("--count", type=int, default=240, help="of the loops")
    parser.add_argument("--cpu", default="host", help="the model to predict with")
    parser.add_argument("--quick", action="store_true", help="measure in fewer batches")
    parser.add_argument("--worst", type=int, default=10, help="how many misses to list")
    parser.add_argument("--save", type=Path, help="keep the measurements in this file, for `validate`")
    parser.add_argument("--pipescope", default=str(ROOT / "build/pipescope"))
    parser.add_argument("--llvm-mca", default="llvm-mca-19")
    options = parser.parse_args()
    if options.save and options.suite == "compiled":
        parser.error("compiled code cannot be saved, as another compiler would give other code")
    return options


def main() -> int:
    options = parse_options()
    title, make_kernels = SUITES[options.suite]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for kernel in make_kernels(options, Path(folder)):
            try:
                results.append(examine(kernel, options))
            except KernelError as error:
                print(f"{kernel.name} left out: {error}", file=sys.stderr)
    if not results:
        print("No kernel could be measured here.", file=sys.stderr)
        return 1
    report(results, options.worst)
    if options.suite == "compiled":
        report_builds(results)
    if options.save:
        seed = f" of seed {options.seed}" if options.suite.endswith("loops") else ""
        options.save.write_text(table_text(f"{title}{seed}, timed on {results[0].cpu}", results))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (KernelError, OSError) as problem:
        sys.exit(f"host_accuracy.py: {problem}")
