"""Every public name of libyoke has a comment, a reference entry and a man page."""

import re
import sys
import unittest

from optional_dependency import require_commands
from support import BUILD, SOURCE, CommandTest, run

HEADERS = SOURCE / "include" / "yoke"
WRITTEN = BUILD / "scripts" / "packaging"
CHECK = [sys.executable, SOURCE / "scripts" / "packaging" / "reference.py", "--check"]


class Reference(CommandTest):
    def test_every_name_has_a_comment(self) -> None:
        self.expect(run(*CHECK, HEADERS), 0)

    def test_a_name_with_none_is_found(self) -> None:
        (self.scratch / "new.h").write_text(
            "// New.\n#ifndef YOKE_NEW_H\n#define YOKE_NEW_H\n\n// Told.\nint yoke_told(void);\n\n"
            "void *yoke_silent(int a,\n    int b);\nint yoke_own_(void);\n\n"
            "#define yoke_mute(x) x\n"
        )
        result = run(*CHECK, self.scratch)
        self.expect(result, 1, "new.h:8: yoke_silent has no comment", "new.h:12: yoke_mute")
        self.assertEqual(len(result.stderr.splitlines()), 2)

    def test_what_the_linker_and_the_preprocessor_know_is_there(self) -> None:
        exported = re.findall(r"(yoke_\w+);", (SOURCE / "spaces" / "yoke.map").read_text())
        text = "".join(path.read_text() for path in HEADERS.glob("*.h"))
        defined = re.findall(r"^#define ((?:yoke|YOKE)_\w+)", text, re.MULTILINE)
        reference = (WRITTEN / "reference.md").read_text()
        for name in (name for name in exported + defined if not name.endswith(("_", "_H"))):
            self.assertTrue((WRITTEN / "man3" / f"{name}.3").exists(), name)
            self.assertRegex(reference, rf"\n### .*`{name}`")

    def test_the_pages_are_well_formed(self) -> None:
        self.expect(run("mandoc", "-Tlint", "-Wwarning", *(WRITTEN / "man3").iterdir()), 0)
        page = re.sub(".\b", "", run("mandoc", "-Tascii", WRITTEN / "man3/yoke_copy.3").stdout)
        for words in ("yoke_copy(void *to, const void *from", "Copies between any two spaces"):
            self.assertIn(words, page)


require_commands("mandoc")
unittest.main()
