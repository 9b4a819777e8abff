"""The manners of the `yoke` command."""

import contextlib
import os
import pty
import re
import subprocess
import unittest

from support import YOKE, CommandTest, environment, run

ESCAPE = "\033["
HOST = {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"}


def on_terminal(*arguments: str, **variables: str) -> str:
    ours, theirs = pty.openpty()
    settings = environment(**HOST, **{"TERM": "xterm", "NO_COLOR": "", **variables})
    shown = b""
    with subprocess.Popen([YOKE, *arguments], env=settings, stdout=theirs, stderr=theirs):
        os.close(theirs)
        # A terminal ends with an error, once nothing can write to it.
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while part := terminal.read(4096):
                shown += part
    return shown.decode()


class Usage(CommandTest):
    def test_every_command_has_help_with_examples(self) -> None:
        names = re.findall(r"^  (\w+) ", run(YOKE, "--help").stdout, re.MULTILINE)
        self.assertLessEqual({"info", "run"}, set(names))
        for name in names:
            result = run(YOKE, name, "--help")
            self.expect(result, 0, f"Usage: yoke {name}", "Examples:")
            self.assertEqual(run(YOKE, "help", name).stdout, result.stdout)

    def test_version(self) -> None:
        self.assertRegex(
            run(YOKE, "--version").stdout, r"^yoke \d+\.\d+\.\d+ \(oneAPI 2025\.3, .*\)$"
        )

    def test_bad_usage_is_status_2_and_names_the_fault(self) -> None:
        for arguments, part in [
            ([], "Usage:"),
            (["infos"], "unknown command infos"),
            (["info", "--jsno"], "unknown option --jsno"),
            (["info", "cuda"], "unexpected argument cuda"),
            (["info", "--for", "no-such-program"], "--for no-such-program: No such file"),
            (
                ["run", "--level-zero", "yokes", "true"],
                "takes oneapi, yoke or the path of a folder",
            ),
            (["run", "--level-zero", "/no/folder", "true"], 'not "/no/folder"'),
            (["run"], "no program"),
            (["run", "--device"], "--device needs a value"),
        ]:
            result = run(YOKE, *arguments)
            self.expect(result, 2, part)
            self.assertEqual(result.stdout, "")

    def test_colour_and_progress_are_for_a_terminal(self) -> None:
        for arguments in (["info"], ["conform", "--filter", "adapter/counts"]):
            self.assertIn(ESCAPE, on_terminal(*arguments))
            piped = run(YOKE, *arguments, **HOST, TERM="xterm", NO_COLOR="")
            self.expect(piped, 0, "native_cpu")
            self.assertNotIn(ESCAPE, piped.stdout + piped.stderr)
        for plain in (
            on_terminal("info", NO_COLOR="1"),
            on_terminal("info", TERM="dumb"),
            on_terminal("info", "--json"),
        ):
            self.assertIn("ready", plain)
            self.assertNotIn(ESCAPE, plain)

    def test_lost_output_is_a_failure(self) -> None:
        result = run("sh", "-c", '"$0" info --settings >/dev/full', YOKE)
        self.expect(result, 1, "cannot write")


unittest.main()
