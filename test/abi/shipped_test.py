"""Usage: shipped_test.py RELEASE VARIABLE. Compares the ABI with that release's."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from elf import BUILD, exports, output_of
from optional_dependency import INTEL_ASAN_OPTIONS, require_folder
from release_data import release_named

RELEASE = sys.argv[1]
ONEAPI = require_folder(sys.argv[2], f"oneAPI {RELEASE}")
YOKE_HEADER = BUILD / "scripts/ur_api.h"
(INTEL_HEADER,) = (ONEAPI / "include").rglob("ur_api.h")
DATA = release_named(RELEASE)[1]
# Yoke's header has the first form of these. scripts/add-release compares the later one.
LATER_FORMS = [
    slot.removesuffix("2026")
    for table in DATA["tables"].values()
    for slot in table
    if slot.endswith("2026")
]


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


def is_of_later_form(text: str) -> bool:
    plain = text.replace("_", "").lower()
    return any(re.search(rf"{name.lower()}(paramst| \()", plain) for name in LATER_FORMS)


class Shipped(unittest.TestCase):
    maxDiff = None

    def test_types_and_prototypes(self) -> None:
        intel = {each for each in declarations(INTEL_HEADER) if not is_of_later_form(each)}
        self.assertGreater(len(intel), 500)
        self.assertEqual(intel - declarations(YOKE_HEADER), set())

    def test_values_sizes_and_offsets(self) -> None:
        intel = measurements(INTEL_HEADER)
        self.assertGreater(len(intel), 2500)
        yoke = measurements(YOKE_HEADER)
        yoke |= {name: str(value) for name, value in DATA.get("device_queries", {}).items()}
        for name, value in intel.items():
            if name.endswith("_MASK"):
                # Later flags take bits that were none, and 2026 leaves three open for no flag.
                unused = 0x70 if name == "UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK" else 0
                self.assertEqual(int(yoke[name]) & ~int(value) & ~unused, 0, name)
            elif not is_of_later_form(name):
                self.assertEqual(yoke.get(name), value, name)

    def test_loader_exports(self) -> None:
        intel = exports(ONEAPI / "lib/libur_loader.so.0")
        self.assertGreater(len(intel), 600)
        missing = intel - exports(BUILD / "libur_loader.so.0")
        # Only 2025.3's tables can be had from Yoke's loader.
        self.assertEqual(
            {name for name in missing if "ProcAddrTable" not in name or RELEASE == "2025.3"}, set()
        )

    @unittest.skipIf(RELEASE != "2025.3", "the later releases declare their slots")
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
    unittest.main(argv=sys.argv[:1])
