"""What the tests of the `yoke` command share. Meson sets YOKE_BUILD_DIR to the build folder."""

import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from release_data import functions_of

BUILD = Path(os.environ["YOKE_BUILD_DIR"]).resolve()
YOKE = BUILD / "tools" / "yoke"
LOADER = BUILD / "libur_loader.so.0"
SOURCE = Path(__file__).resolve().parents[2]
FIXTURES = Path(__file__).resolve().parent / "fixtures"
# Calls sycl::platform::get_platforms, and prints the bytes in the vector that it returns.
LIST_PLATFORMS = """
import ctypes, sys
vector = (ctypes.c_size_t * 3)()
ctypes.CDLL(sys.argv[1])._ZN4sycl3_V18platform13get_platformsEv(vector)
print(vector[1] - vector[0])
"""

Result = subprocess.CompletedProcess[str]


def environment(**changes: str | Path) -> dict[str, str]:
    """This process's variables, less those that choose adapters and devices."""
    chosen = ("UR_", "ONEAPI_", "SYCL_", "OCL_ICD_", "LD_LIBRARY_PATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(chosen)}
    return kept | {name: str(value) for name, value in changes.items()}


def run(*command: str | Path, timeout: int = 120, **variables: str | Path) -> Result:
    """Runs a command with the word "typed" on its input."""
    return subprocess.run(
        command,
        env=environment(**variables),
        input="typed",
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )


def adapters(yoke: Path = YOKE, /, **variables: str | Path) -> dict[str, Any]:
    """The last entry of each name in `yoke info --json`."""
    report = json.loads(run(yoke, "info", "--json", **variables).stdout)
    return {adapter["name"]: adapter for adapter in report["adapters"]}


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name).resolve()

    def expect(self, result: Result, status: int, *parts: str) -> None:
        printed = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, printed)
        for part in parts:
            self.assertIn(part, printed)

    def compile(self, *arguments: str | Path) -> None:
        self.expect(run("gcc", "-D_GNU_SOURCE", *arguments), 0)

    def install_as(self, name: str) -> Path:
        """Installs the build and then moves it to that name. Returns the prefix."""
        staged = self.scratch / "staged"
        self.expect(run("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", staged), 0)
        moved = staged.rename(self.scratch / name)
        (yoke,) = (path for path in moved.rglob("yoke") if path.is_file())
        return yoke.parents[1]

    def other_oneapi(
        self, version: str = "0.12", release: str = "2025.3", more: Sequence[str] = ()
    ) -> Path:
        """A folder that holds a stand-in for that release's loader, with more functions."""
        folder = self.scratch / f"oneapi-{version}"
        folder.mkdir(exist_ok=True)
        (folder / "map").write_text(f"LIBUR_LOADER_{version} {{ global: ur*; }};")
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{LOADER.name},--version-script,{folder}/map"]
        bodies = (f"int {name}(void) {{ return 0; }}\n" for name in [*functions_of(release), *more])
        (folder / "loader.c").write_text("".join(bodies))
        self.compile(*flags, folder / "loader.c", "-o", folder / LOADER.name)
        return folder

    def client(self, *flags: str, version: str = "0.12") -> Path:
        """A program with an RPATH into that folder."""
        folder = self.other_oneapi(version, more=["urFunctionOfAnotherRelease"])
        program = folder / "client"
        linking = [str(folder / LOADER.name), f"-Wl,--disable-new-dtags,-rpath,{folder}", "-ldl"]
        self.compile(*flags, FIXTURES / "client.c", "-o", program, *linking)
        return program

    def script(self, body: str) -> Path:
        path = self.scratch / "wrapper script"
        path.write_text(body + "\n")
        path.chmod(0o755)
        return path
