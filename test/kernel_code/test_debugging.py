"""YOKE_DEBUG, gdb and AddressSanitizer lead to the line of a mistake."""

import os
import signal
import unittest

from optional_dependency import require_commands
from programs import HERE, HOST, ProgramTest
from support import run

SOURCE = HERE / "mistaken.c"
DEBUGGED = {**HOST, "YOKE_DEBUG": "1"}
ON_CUDA = {"ONEAPI_DEVICE_SELECTOR": "cuda:*", "LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"]}


def line_of(comment: str) -> str:
    lines = SOURCE.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
    return f"mistaken.c:{number}"


class Debugging(ProgramTest):
    def test_gdb_steps_through_the_body_and_into_a_helper(self) -> None:
        commands = [
            "set breakpoint pending on",
            f"break {line_of('first of the body')} if i == 5",
            *("run", "delete", "next", "print class", "step", "backtrace 2"),
        ]
        options = [word for command in commands for word in ("-ex", command)]
        gdb = ["gdb", "-nx", "-batch", *options, self.build("cc", SOURCE)]
        self.expect(
            run(*gdb, **DEBUGGED, YOKE_HOST_THREADS="1"),
            0,
            "// second of the body",
            "$1 = 10",
            "weight (half=10) at",
            line_of("in the helper"),
        )

    def test_gdb_stops_at_a_failed_check(self) -> None:
        commands = ["set breakpoint pending on", "break yoke_check_failed", "run assert", "bt 2"]
        options = [word for command in commands for word in ("-ex", command)]
        result = run("gdb", "-nx", "-batch", *options, self.build("cc", SOURCE), **DEBUGGED)
        self.expect(result, 0, "y[i] < 0", "mistaken.c:")

    def test_address_sanitizer_sees_overruns_and_nothing_else(self) -> None:
        program = self.build("cc", SOURCE, "-fsanitize=address")
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                variables = {**DEBUGGED, "YOKE_HOST_CC": compiler}
                self.expect(run(program, "barrier", **variables), 0)
                self.expect(run(program, "overrun", **variables), 1, "heap-buffer-overflow")
                self.expect(run(program, "private", **variables), 1, "stack-buffer-overflow")
        self.expect(run(program, "overrun", **DEBUGGED), 1, line_of("the store"))

    def test_the_programs_ndebug_turns_asserts_off(self) -> None:
        self.expect(run(self.build("cc", SOURCE), "assert", **HOST), 1, "assert(y[i] < 0) failed")
        self.expect(run(self.build("cc", SOURCE, "-DNDEBUG"), "assert", **HOST), 0)

    def test_an_element_on_the_host_is_checked(self) -> None:
        program = self.build("cc", SOURCE, "-O2")
        self.expect(run(program, "element", **HOST), 0, "9")
        message = f"{line_of('on the host')}: index 4 is outside plate.view"
        self.expect(run(program, "element", **DEBUGGED), -signal.SIGABRT, message)

    def test_leaks_are_listed_by_their_line(self) -> None:
        program = self.build("cc", SOURCE)
        in_loop = f"{line_of('in a loop')}: 3 x memory of the host, 300 bytes in all"
        for variables, place in (
            (DEBUGGED, "the host"),
            ({**HOST, "YOKE_VALIDATE": "1"}, "the host"),
            ({**DEBUGGED, **ON_CUDA}, "cuda:0"),
        ):
            block = f"{line_of('plate')}: 1 x memory of {place}, 64 bytes"
            self.expect(run(program, "leak", **variables), 0, "never freed: 4", in_loop, block)
            self.assertNotIn("never freed", run(program, **variables).stderr)
        self.assertEqual(run(program, "leak", **HOST).stderr, "")


require_commands("gdb", "gcc", "clang")
unittest.main()
