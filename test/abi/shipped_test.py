"""Compares the ABI with the header and the loader that Intel ships."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from elf import BUILD, exports, output_of
from optional_dependency import INTEL_ASAN_OPTIONS, require_folder

ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
YOKE_HEADER = BUILD / "scripts/ur_api.h"
INTEL_HEADER = ONEAPI / "include/ur_api.h"


def preprocess(header: Path, *options: str) -> str:
    return output_of("cc", "-E", "-P", "-include", "stdbool.h", *options, header)


def declarations(header: Path) -> set[str]:
    """Every typedef, struct and prototype, as its tokens. Enums are compared by value instead."""
    text = re.sub(r"typedef enum \w+ \{[^}]*\} \w+;", "", preprocess(header))
    statements = re.findall(r"(?:[^;{]|\{[^}]*\})+;", text)
    tokens = (" ".join(re.findall(r"\w+|\S", statement)) for statement in statements)
    return {statement for statement in tokens if re.search(r"\bur[_A-Z]", statement)}


def measurements(header: Path) -> dict[str, str]:
    """Every constant, size and offset, as the compiler sees it."""
    text = preprocess(header)
    macros = preprocess(header, "-dM")
    numbers = re.findall(r"\bUR_\w+", text) + re.findall(r"#define (UR_\w+) 0x", macros)
    numbers += ["UR_BIT(5)", "UR_MAKE_VERSION(3, 4)"]
    numbers += ["UR_MAJOR_VERSION(0x30004)", "UR_MINOR_VERSION(0x30004)"]
    for keyword, name, body in re.findall(r"typedef (\w+)\s+(ur_\w+)\s*\{([^}]*)\}", text):
        numbers += [f"sizeof({name})", f"_Alignof({name})"]
        if keyword != "enum":
            fields = re.findall(r"(\w+)(?:\[\d+\])?;", body)
            numbers += [f"offsetof({name}, {field})" for field in fields]
    lines = [f'printf("{number}=%lld\\n", (long long)({number}));' for number in set(numbers)]
    strings = re.findall(r'#define (UR_\w+) "', macros)
    lines += [f'puts("{name}=" {name});' for name in strings]
    includes = f'#include <stdbool.h>\n#include <stdio.h>\n#include "{header}"\n'
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "measure"
        source = includes + "int main(void) {\n" + "\n".join(lines) + "\n}\n"
        output_of("cc", "-w", "-o", program, "-x", "c", "-", text=source)
        return dict(line.split("=", 1) for line in output_of(program).splitlines())


class Shipped(unittest.TestCase):
    maxDiff = None

    def test_types_and_prototypes(self) -> None:
        intel = declarations(INTEL_HEADER)
        self.assertGreater(len(intel), 500)
        self.assertEqual(declarations(YOKE_HEADER), intel)

    def test_values_sizes_and_offsets(self) -> None:
        intel = measurements(INTEL_HEADER)
        self.assertGreater(len(intel), 2500)
        self.assertEqual(set(measurements(YOKE_HEADER).items()), set(intel.items()))

    def test_loader_exports(self) -> None:
        intel = exports(ONEAPI / "lib/libur_loader.so.0")
        self.assertEqual(len(intel), 606)
        self.assertEqual(exports(BUILD / "libur_loader.so.0"), intel)

    def test_intels_loader_takes_the_same_slots(self) -> None:
        variables = {
            "LD_LIBRARY_PATH": str(ONEAPI / "lib"),
            "UR_ADAPTERS_FORCE_LOAD": str(BUILD / "test/loader/fake_cuda.so"),
            "UR_ENABLE_LOADER_INTERCEPT": "1",
            "ASAN_OPTIONS": INTEL_ASAN_OPTIONS,
        }
        command = [str(BUILD / "test/abi/slots_test"), "--intel"]
        self.assertEqual(subprocess.call(command, env=os.environ | variables), 0)


if __name__ == "__main__":
    unittest.main()
