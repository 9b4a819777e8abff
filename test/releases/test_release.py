"""Usage: test_release.py RELEASE VARIABLE. That release's header and loader, with Yoke's parts."""

import json
import sys
import unittest
from collections.abc import Sequence
from pathlib import Path

from optional_dependency import INTEL_ASAN_OPTIONS, require_folder
from release_data import release_named
from support import BUILD, SOURCE, YOKE, CommandTest, Result, run

RELEASE = sys.argv[1]
ONEAPI = require_folder(sys.argv[2], f"oneAPI {RELEASE}")
NUMBER = int("".join(RELEASE.split(".")[:2]))
HOST = BUILD / "libur_adapter_native_cpu.so.0"
LIBYOKE = BUILD / "spaces/libyoke.so.0"
LINKING = [ONEAPI / "lib/libur_loader.so.0", f"-Wl,-rpath,{ONEAPI}/lib"]
RIGHT = "sums: 121 221\n" + "stacks: unsupported\n" * (NUMBER >= 20261)


class Client(CommandTest):
    def build(
        self,
        *flags: str,
        sources: Sequence[str | Path] = ("client.c", "sums.c"),
        name: str = "client",
    ) -> Path:
        file = self.scratch / name
        folders = [SOURCE / "include", ONEAPI / "include", ONEAPI / "include/unified-runtime"]
        flags += (f"-DRELEASE={NUMBER}", "-include", "stdbool.h", *(f"-I{at}" for at in folders))
        self.compile(
            *flags, *(Path(__file__).parent / each for each in sources), *LINKING, "-o", file
        )
        return file

    def expect_right(self, result: Result, *messages: str) -> None:
        self.expect(result, 0, *messages)
        self.assertEqual(result.stdout, RIGHT)


class Calls(Client):
    def test_yokes_adapter_alone_under_its_loader(self) -> None:
        self.expect_right(run(self.build(), UR_ADAPTERS_FORCE_LOAD=HOST))

    def test_among_others_it_is_called_through_its_handles(self) -> None:
        both = f"{BUILD}/libur_adapter_opencl.so.0,{HOST}"
        self.expect_right(run(self.build(), UR_ADAPTERS_FORCE_LOAD=both))

    def test_yokes_layers_under_its_loader(self) -> None:
        gateway = BUILD / "libyoke_gateway.so.0"
        result = run(self.build(), UR_ADAPTERS_FORCE_LOAD=gateway, YOKE_TRACE="calls")
        self.expect_right(result, '"-DFACTOR=3"')

    def test_yokes_loader_in_place_of_its_own(self) -> None:
        client = self.build()
        result = run(YOKE, "run", "--validate", client)
        self.expect_right(result)
        self.assertEqual(result.stderr, "")
        asked = ["UR_DEVICE_INFO_XE_STACK_COUNT"] * (NUMBER >= 20261)
        self.expect_right(run(YOKE, "run", "--trace=calls", client), '"-DFACTOR=3"', *asked)

    def test_a_library_that_did_not_start_the_loader(self) -> None:
        library = self.build("-shared", "-fPIC", sources=["sums.c"], name="libsums.so")
        self.expect_right(run(YOKE, "run", self.build(sources=["client.c", library])))

    def test_its_adapters_are_taken(self) -> None:
        """The Level Zero adapters decline without a GPU, which the loader asks them last."""
        files = sorted((ONEAPI / "lib").glob("libur_adapter_*.so.0"))
        listed = run(
            YOKE,
            "info",
            "--json",
            UR_ADAPTERS_FORCE_LOAD=",".join(map(str, files)),
            ASAN_OPTIONS=INTEL_ASAN_OPTIONS,
        )
        reports = json.loads(listed.stdout)["adapters"]
        self.assertEqual(len(reports), len(files))
        for report in reports:
            self.assertNotIn("ABI", str(report))


class WithLibyoke(Client):
    def open_both(self, *start: str | Path) -> Result:
        script = (
            f"import ctypes; client = ctypes.CDLL('{self.build('-shared', '-fPIC')}')\n"
            f"yoke = ctypes.CDLL('{LIBYOKE}')\n"
            "yoke.yoke_error.restype = ctypes.c_char_p\n"
            "yoke.yoke_open.restype = ctypes.c_void_p\n"
            "if not yoke.yoke_open(b'host'):\n"
            "    raise SystemExit(yoke.yoke_error().decode())\n"
            "client.main()"
        )
        return run(*start, sys.executable, "-c", script)

    def test_each_speaks_its_own_release(self) -> None:
        self.expect_right(self.open_both(YOKE, "run"))

    @unittest.skipIf(NUMBER < 20260, "libyoke speaks this release")
    def test_libyoke_refuses_its_loader(self) -> None:
        self.expect(self.open_both(), 1, "yoke run" if NUMBER < 20262 else "undefined symbol")


class Data(CommandTest):
    @unittest.skipIf(NUMBER < 20260, "it ships no ur_ddi.h")
    def test_one_command_writes_it(self) -> None:
        file, data = release_named(RELEASE)
        command = [SOURCE / "scripts/add-release", "--into", self.scratch, *data["names"]]
        self.expect(run(*command, ONEAPI / "include"), 0)
        written = (self.scratch / file.name).read_text().splitlines()
        # A release that shares a layout may lack some of its queries.
        is_last = data["names"][-1] == RELEASE
        kept = [
            line
            for line in file.read_text().splitlines()
            if is_last or "device_" not in line.lower()
        ]
        self.assertEqual(written, kept)


unittest.main(argv=sys.argv[:1])
