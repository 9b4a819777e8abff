#!/usr/bin/env python3
"""Compares a binding's declarations with the vendor's own header.

Usage: declarations.py cuda|nvrtc|hip|hiprtc [INCLUDE_FOLDER]

One C++ program prints every constant, layout and prototype. It is built once against each side,
and the two outputs must be equal.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from optional_dependency import give_up, require_folder

ROOT = Path(__file__).resolve().parents[2]
SHARED_HEADER = "adapters/stream/driver.h"

# A type's shape is what the calling convention and the memory behind a pointer depend on. Handles,
# device addresses and sizes are all one 64-bit word.
PRINTERS = """
#include <cstddef>
#include <cstdio>
#include <string>
#include <type_traits>
template <class T> concept Complete = !std::is_void_v<T> && requires { sizeof(T); };
template <class T> std::string shape() {
    using Target = std::remove_pointer_t<T>;
    if constexpr (std::is_pointer_v<T> && Complete<Target>) return "*" + shape<Target>();
    else if constexpr (std::is_class_v<T>) return "struct" + std::to_string(sizeof(T));
    else if constexpr (std::is_floating_point_v<T>) return "float" + std::to_string(sizeof(T));
    else return "word" + std::to_string(sizeof(T));
}
template <class Result, class... Parameters> std::string signature(Result (*)(Parameters...)) {
    return (shape<Result>() + ... + (" " + shape<Parameters>()));
}
"""


@dataclass
class Vendor:
    header: str
    symbols: str  # The binding's list.
    table: str  # The struct that its shared calls fill.
    prefix: str  # Of its constants in the shared header.
    column: int  # In shared_constants.txt.
    own_header: str | None = None
    variable: str | None = None  # Names an installation that has the header.
    flags: list[str] = field(default_factory=list)


VENDORS = {
    "cuda": Vendor(
        "cuda.h",
        "adapters/cuda/symbols.def",
        "driver_calls",
        "DRIVER_",
        1,
        "adapters/cuda/api.h",
        "YOKE_TEST_CUDA",
        ["-D__CUDA_API_VERSION_INTERNAL"],  # Declares every version of a call under its symbol.
    ),
    "nvrtc": Vendor(
        "nvrtc.h",
        "adapters/cuda/compiler_symbols.def",
        "compiler_calls",
        "COMPILER_",
        1,
        variable="YOKE_TEST_CUDA",
    ),
    "hip": Vendor(
        "hip/hip_runtime_api.h",
        "adapters/hip/symbols.def",
        "driver_calls",
        "DRIVER_",
        2,
        "adapters/hip/api.h",
        flags=["-D__HIP_PLATFORM_AMD__"],
    ),
    "hiprtc": Vendor(
        "hip/hiprtc.h",
        "adapters/hip/compiler_symbols.def",
        "compiler_calls",
        "COMPILER_",
        2,
        flags=["-D__HIP_PLATFORM_AMD__"],
    ),
}

# Older forms that the binding uses on purpose, so that it runs on older drivers.
SUPERSEDED = {"cuEventElapsedTime", "cuGraphExecUpdate", "cuMemAdvise", "cuMemPrefetchAsync"}

# What to call a fact, then the C++ for it on the binding's side and on the vendor's.
Fact = tuple[str, str, str]


def code_of(path: str) -> str:
    return re.sub(r"//.*", "", (ROOT / path).read_text())


def number(label: str, ours: str, theirs: str) -> Fact:
    return label, f"std::to_string((long)({ours}))", f"std::to_string((long)({theirs}))"


def constants(vendor: Vendor) -> list[Fact]:
    rows = Path(__file__).with_name("shared_constants.txt").read_text().splitlines()
    names = {row.split()[0]: row.split()[vendor.column] for row in rows if row[:1].isalpha()}
    shared = re.findall(rf"({vendor.prefix}\w+) =", code_of(SHARED_HEADER))
    own = re.findall(r"(\w+) = ", code_of(vendor.own_header)) if vendor.own_header else []
    facts = [number(name, name, names[name]) for name in shared]
    facts += [number(name, name, name) for name in own]
    if vendor.own_header:
        traits = code_of(vendor.own_header.replace("api.h", "driver.c"))
        attributes = re.findall(r"ATTRIBUTE\(\w+,\s+(\w+),\s+(\d+)\)", traits)
        assert len(attributes) == traits.count(" ATTRIBUTE(") > 0
        errors = re.findall(r"VENDOR_ERROR\((\w+),\s+(\d+)", traits)
        facts += [number(name, value, name) for name, value in attributes + errors]
    return facts


def layouts(vendor: Vendor) -> list[Fact]:
    code = code_of(vendor.own_header) if vendor.own_header else ""
    expressions = []
    for body, name in re.findall(r"typedef (?:struct|union) \{(.*?)\} (\w+);", code, re.DOTALL):
        if name.startswith("cuda_"):  # The vendor leaves this type without a name.
            continue
        expressions += [f"sizeof({name})", f"alignof({name})"]
        for member in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            if not member.startswith("unused_"):
                expressions += [f"offsetof({name}, {member})", f"sizeof({name}::{member})"]
    return [number(expression, expression, expression) for expression in expressions]


def prototypes(vendor: Vendor) -> list[Fact]:
    facts = []
    for kind, symbol, rest in re.findall(
        r"(SHARED|OWN|UNGUARDED)_CALL\(\w+, (\w+),\s+([^)]*)\)", code_of(vendor.symbols)
    ):
        # A shared call has its slot in the result's place.
        result, _, parameters = rest.partition(",")
        ours = (
            f"decltype({vendor.table}::{result})"
            if kind == "SHARED"
            else f"{result}(*)({parameters})"
        )
        facts.append((symbol, f"signature(({ours})nullptr)", f"signature(decltype(&{symbol})())"))
    return facts


def renamed(vendor: Vendor, folder: Path, symbols: list[str]) -> list[str]:
    """Symbols that the header maps to another, which the binding should have named."""
    flags = [flag for flag in vendor.flags if "INTERNAL" not in flag]
    macros = subprocess.run(
        ["c++", "-E", "-dM", "-xc++", f"-I{folder}", *flags, "-"],
        input=f"#include <{vendor.header}>",
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    return [
        f"{name} is now {target}"
        for name, target in re.findall(r"#define (\w+) (.*)", macros)
        if name in symbols
        and name not in {target.removeprefix("__CUDA_API_PTSZ(").rstrip(")"), *SUPERSEDED}
        and re.search(r"_v\d|R\d{4}", target)
    ]


def evaluate(preamble: str, expressions: list[str], flags: list[str]) -> list[str]:
    lines = "".join(f"puts(({expression}).c_str());\n" for expression in expressions)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "facts"
        subprocess.run(
            ["c++", "-std=c++20", "-w", "-xc++", *flags, "-o", program, "-"],
            input=f"{PRINTERS}{preamble}\nint main() {{\n{lines}}}\n",
            text=True,
            check=True,
        )
        return subprocess.check_output([program], text=True).splitlines()


def find_headers(vendor: Vendor) -> Path:
    if len(sys.argv) > 2:
        return Path(sys.argv[2])
    if vendor.variable is None:
        sys.exit(f"name the folder that holds {vendor.header}")
    folder = require_folder(vendor.variable, vendor.header) / "include"
    if not (folder / vendor.header).exists():
        give_up(f"{vendor.header} in {folder}")
    return folder


def main() -> int:
    vendor = VENDORS[sys.argv[1]]
    folder = find_headers(vendor)
    calls = prototypes(vendor)
    facts = constants(vendor) + layouts(vendor) + calls
    ours = evaluate(
        f'#include "{vendor.own_header or SHARED_HEADER}"',
        [fact[1] for fact in facts],
        [f"-I{ROOT}"],
    )
    # Read as C, because in C++ HIP's header adds overloads.
    theirs = evaluate(
        f"#undef __cplusplus\n#include <{vendor.header}>",
        [fact[2] for fact in facts],
        [f"-I{folder}", *vendor.flags],
    )
    faults = renamed(vendor, folder, [call[0] for call in calls]) + [
        f"{fact[0]}: declared as {our}, but is {their}"
        for fact, our, their in zip(facts, ours, theirs, strict=True)
        if our != their
    ]
    print(*faults, f"{len(facts)} facts of {vendor.header}, {len(faults)} wrong", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
