"""The manners of the `yoke` command."""

import re
import unittest

from support import YOKE, CommandTest, run


class Usage(CommandTest):
    def test_every_command_has_help_with_examples(self) -> None:
        names = re.findall(r"^  (\w+) ", run(YOKE, "--help").stdout, re.MULTILINE)
        self.assertLessEqual({"info", "run"}, set(names))
        for name in names:
            result = run(YOKE, name, "--help")
            self.expect(result, 0, f"Usage: yoke {name}", "Examples:")
            self.assertEqual(run(YOKE, "help", name).stdout, result.stdout)

    def test_version(self) -> None:
        self.assertRegex(run(YOKE, "--version").stdout, r"^yoke \d+\.\d+\.\d+ \(oneAPI [\d.]+\)$")

    def test_bad_usage_is_status_2_and_names_the_fault(self) -> None:
        for arguments, part in [
            ([], "Usage:"),
            (["infos"], "unknown command infos"),
            (["info", "--jsno"], "unknown option --jsno"),
            (["info", "cuda"], "unexpected argument cuda"),
            (["run"], "no program"),
            (["run", "--device"], "--device needs a value"),
        ]:
            result = run(YOKE, *arguments)
            self.expect(result, 2, part)
            self.assertEqual(result.stdout, "")

    def test_lost_output_is_a_failure(self) -> None:
        result = run("sh", "-c", '"$0" info --settings >/dev/full', YOKE)
        self.expect(result, 1, "cannot write")


unittest.main()
