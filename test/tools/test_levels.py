"""scripts/helpers/check_levels.py refuses each way of using a folder above one's own."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKER = Path(__file__).resolve().parents[2] / "scripts/helpers/check_levels.py"
DEFINES = "int thing(void) { return 1; }\n"
CALLS = "int thing(void);\nint caller(void) { return thing(); }\n"
CORE = "adapters/core"


def faults(files: dict[str, str], *options: str) -> list[str]:
    """What the checker says of a tree. Files under build/ are the generated ones."""
    with tempfile.TemporaryDirectory() as folder:
        root, units = Path(folder), []
        (root / "build").mkdir()
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
            if path.endswith(".c"):
                unit = {"file": f"../{path}", "output": f"{len(units)}.o"}
                command = ["gcc", *options, "-c", unit["file"], "-o", unit["output"]]
                subprocess.run(command, cwd=root / "build", check=True)
                units.append(unit)
        (root / "build/compile_commands.json").write_text(json.dumps(units))
        written = [path for path in files if not path.startswith("build/")]
        command = [sys.executable, CHECKER, "build", *written]
        result = subprocess.run(command, cwd=root, stderr=subprocess.PIPE, text=True)
    assert result.returncode == bool(result.stderr), result
    return result.stderr.splitlines()


class Levels(unittest.TestCase):
    def test_each_folder_may_use_the_lower_and_not_the_higher(self) -> None:
        levels = ("base", "schedule", "memory", "storage", "code", "commands", "graph", "api")
        core = [f"{CORE}/{level}" for level in levels]
        for low, high in (
            *zip(core, core[1:], strict=False),
            (f"{CORE}/commands", f"{CORE}/interop"),
            (f"{CORE}/interop", f"{CORE}/api"),
            ("adapters/backend", f"{CORE}/base"),
            ("adapters/stream", "adapters/cuda"),
            ("util", "loader"),
        ):
            with self.subTest(f"{low} < {high}"):
                self.assertEqual(faults(self.uses(high, low)), [])
                self.assert_refused(low, high)

    def test_folders_side_by_side_use_each_other_in_neither_direction(self) -> None:
        for one, other in (
            (f"{CORE}/graph", f"{CORE}/interop"),
            (f"{CORE}/base", "adapters/host"),
            ("adapters/cuda", "adapters/hip"),
            ("layers/tracing", "layers/validation"),
            ("tools", "adapters/opencl"),
        ):
            with self.subTest(f"{one}, {other}"):
                self.assert_refused(one, other)
                self.assert_refused(other, one)

    def uses(self, user: str, used: str) -> dict[str, str]:
        header = f'#include "{used}/b.h"\n'
        return {f"{user}/a.h": header, f"{user}/a.c": CALLS, f"{used}/b.c": DEFINES}

    def assert_refused(self, user: str, used: str, *options: str) -> None:
        self.assertEqual(
            faults(self.uses(user, used), *options),
            [
                f"{user}/a.h:1: {user}/ may not include {used}/b.h",
                f"{user}/a.c: {user}/ may not use thing, of {used}/b.c",
            ],
        )

    def test_objects_for_link_time_optimisation_are_read(self) -> None:
        self.assert_refused(f"{CORE}/base", f"{CORE}/memory", "-O2", "-flto")

    def test_a_relative_include_is_refused(self) -> None:
        self.assertTrue(faults({f"{CORE}/base/a.h": '#include "../memory/b.h"\n'}))

    def test_a_declaration_in_a_lower_header_is_no_excuse(self) -> None:
        files = {f"{CORE}/base/a.c": CALLS, f"{CORE}/memory/b.c": DEFINES}
        for header in (f"{CORE}/base/a.h", "adapters/backend/a.h"):
            self.assertTrue(faults(files | {header: "int thing(void);\n"}))

    def test_core_reaches_a_backend_by_the_interface(self) -> None:
        files = {f"{CORE}/base/a.c": CALLS, "adapters/host/b.c": DEFINES}
        self.assertEqual(faults(files | {"adapters/backend/a.h": "int thing(void);\n"}), [])

    def test_generated_entry_points_belong_to_the_api(self) -> None:
        entry = "build/scripts/ur_adapter_entry.c"
        self.assertEqual(faults({entry: CALLS, f"{CORE}/graph/b.c": DEFINES}), [])
        self.assertIn("may not use thing", faults({entry: DEFINES, f"{CORE}/graph/a.c": CALLS})[0])

    def test_a_folder_with_no_rule_is_refused(self) -> None:
        self.assertIn("has no rule", faults({f"{CORE}/a.h": ""})[0])


unittest.main()
