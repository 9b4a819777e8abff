"""A release that Yoke does not know gets one message, and comes to no harm."""

import sys
import unittest
from pathlib import Path

from release_data import RELEASES, release_named
from support import BUILD, LOADER, YOKE, CommandTest, Result, run

HOST = BUILD / "libur_adapter_native_cpu.so.0"
GATEWAY = BUILD / "libyoke_gateway.so.0"
UNSUPPORTED_VERSION = 43
SERVED = "serves oneAPI 2025.3, 2026.0, 2026.1.0, 2026.1.1, 2026.1.2 and 2026.2"

Layout = dict[str, int]


def layout_of(release: str) -> Layout:
    return {name: len(slots) for name, slots in release_named(release)[1]["tables"].items()}


def load(file: Path, layout: Layout) -> Result:
    tables = [f"{name}={slots}" for name, slots in layout.items()]
    variables = {"UR_ADAPTERS_FORCE_LOAD": file, "YOKE_ADAPTERS_FORCE_LOAD": HOST}
    return run(BUILD / "test/releases/made_up_loader", file, *tables, **variables)


class Refusal(CommandTest):
    def expect_one_message(self, result: Result, *parts: str) -> None:
        (line,) = result.stderr.splitlines()
        for part in ("yoke: ", SERVED, *parts):
            self.assertIn(part, line)


class Layouts(Refusal):
    def expect_refused(self, layout: Layout) -> None:
        for file in (HOST, GATEWAY):
            result = load(file, layout)
            self.assertEqual(result.stdout, f"{UNSUPPORTED_VERSION} 0 0\n", result)
            self.expect_one_message(result, "made_up_loader has a layout that is not known")

    def test_the_known_are_filled(self) -> None:
        for data in RELEASES.values():
            slots = [slot for table in data["tables"].values() for slot in table]
            filled = len(slots) - slots.count("reserved") - len(data["tables"]["Adapter"])
            for file in (HOST, GATEWAY):
                result = load(file, layout_of(data["names"][0]))
                self.assertEqual((result.stdout, result.stderr), (f"0 1 {filled}\n", ""))

    def test_one_that_differs_from_the_start(self) -> None:
        self.expect_refused({name: slots + 2 for name, slots in layout_of("2026.2").items()})

    def test_one_that_starts_as_the_last_does(self) -> None:
        layout = layout_of("2026.2")
        self.expect_refused(layout | {"CommandBufferExp": layout["CommandBufferExp"] + 3})

    def test_any_table_may_be_the_one_that_differs(self) -> None:
        known = layout_of("2026.2")
        # Nothing shows where the last ends, and slots that are added there stay empty.
        for name in list(known)[1:-1]:
            with self.subTest(name):
                self.expect_refused(known | {name: known[name] + 1})
                shorter = known | {name: known[name] - 1}
                self.expect_refused({name: slots for name, slots in shorter.items() if slots})

    def test_a_change_that_another_makes_up_for(self) -> None:
        known = layout_of("2026.2")
        self.expect_refused(known | {"Event": known["Event"] - 1, "Queue": known["Queue"] + 1})


class Libraries(Refusal):
    def libsycl(self, number: int, *linking: str | Path) -> Path:
        source = self.scratch / "sycl.c"
        call = "urLoaderInit(0, 0)" if linking else "0"
        source.write_text(f"int urLoaderInit(int, void *); int start(void) {{ return {call}; }}")
        file = self.scratch / f"libsycl.so.{number}"
        self.compile("-shared", "-fPIC", f"-Wl,-soname,{file.name}", source, *linking, "-o", file)
        return file

    def open_late(self, libsycl: Path, first: str = "pass") -> Result:
        script = f"import ctypes, os; {first}; print(ctypes.CDLL('{libsycl}').start())"
        return run(YOKE, "run", sys.executable, "-c", script)

    def test_a_libsycl_whose_loader_has_other_functions(self) -> None:
        folder = self.other_oneapi(release="2026.1.2", more=["urDeviceFoldExp"])
        result = self.open_late(self.libsycl(9, folder / LOADER.name, f"-Wl,-rpath,{folder}"))
        self.assertEqual(result.stdout, f"{UNSUPPORTED_VERSION}\n")
        self.expect_one_message(result, f"libsycl.so.9 belongs with {folder}")

    def test_a_libsycl_whose_loader_is_known(self) -> None:
        folder = self.other_oneapi(release="2026.1.2")
        result = self.open_late(self.libsycl(9, folder / LOADER.name, f"-Wl,-rpath,{folder}"))
        self.assertEqual((result.stdout, result.stderr), ("0\n", ""))

    def test_a_refused_library_is_examined_once(self) -> None:
        folder = self.other_oneapi(release="2026.1.2")
        known = self.libsycl(9, folder / LOADER.name, f"-Wl,-rpath,{folder}")
        source = self.scratch / "ask.c"
        source.write_text(
            "int urDeviceGetInfo(void *, int, long, void *, void *);"
            "int ask(void) { return urDeviceGetInfo(0, 0, 0, 0, 0) != 0; }"
        )
        unknown = self.scratch / "libsycl.so.10"
        self.compile("-shared", "-fPIC", source, "-o", unknown)
        # Without the note of a refusal in the environment, each examination would print.
        script = (
            f"import ctypes, os; ctypes.CDLL('{known}').start()\n"
            "for _ in range(3):\n"
            f"    print(ctypes.CDLL('{unknown}').ask())\n"
            "    os.unsetenv('YOKE_REFUSED_RELEASE_IN')"
        )
        result = run(YOKE, "run", sys.executable, "-c", script)
        self.assertEqual(result.stdout, "1\n" * 3)
        self.expect_one_message(result, "libsycl.so.10 does not find")

    def test_a_libsycl_that_never_calls(self) -> None:
        for number in (7, 10):
            file = self.libsycl(number)
            self.expect_one_message(self.open_late(file), f"{file} is of no known release")
        self.assertEqual(self.open_late(self.libsycl(9)).stderr, "")

    def test_a_program_that_hides_the_gateway(self) -> None:
        result = self.open_late(self.libsycl(9), "del os.environ['UR_ADAPTERS_FORCE_LOAD']")
        self.expect_one_message(result, "did not run on Yoke", "YOKE_ADAPTERS_FORCE_LOAD")


unittest.main()
