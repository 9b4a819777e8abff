"""The manual's code is code that the tests build and run, and what it names exists."""

import re
import sys
import unittest
from pathlib import Path

from support import SOURCE, YOKE, CommandTest, run

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]

# Where a block of each language must come from.
ORIGINS = {
    "llvm": ["adapters/translator/built_ins/*.ll"],
    "c": ["examples/**/*.[ch]", "examples/**/*.kernels", "test/conformance/topics/*.c"],
    "cpp": ["test/clients/*.cpp"],
    "cmake": ["examples/**/CMakeLists.txt"],
    "meson": ["examples/*/meson.build", "test/delivery/parent/meson.build"],
    "ini": ["test/delivery/parent/*.wrap"],
    "yaml": ["scripts/api/*.yaml"],
}


def blocks_of(page: Path) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def squeeze(code: str) -> str:
    return "".join(code.split())


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(CommandTest):
    def test_code_is_an_excerpt_of_tested_code(self) -> None:
        tested = {
            language: [squeeze(path.read_text()) for glob in globs for path in SOURCE.glob(glob)]
            for language, globs in ORIGINS.items()
        }
        for page in PAGES:
            for language, code in blocks_of(page):
                if language not in ("sh", "text"):
                    with self.subTest(page.name):
                        is_tested = any(squeeze(code) in file for file in tested[language])
                        self.assertTrue(is_tested, f"not in {ORIGINS[language]}:\n{code}")

    def test_commands_parse_and_use_real_options(self) -> None:
        for page in PAGES:
            script = "".join(code for language, code in blocks_of(page) if language == "sh")
            with self.subTest(page.name):
                self.expect(run("bash", "-n", "-c", script), 0)
                for words, rest in re.findall(r"\byoke (bench \w+|[a-z]+) ([^#|\n)]*)", script):
                    options = re.findall(r"--\w[\w-]*", f" {rest}".split(" -- ")[0])
                    self.expect(run(YOKE, *words.split(), "--help"), 0, *options)

    def test_the_command_reference_is_the_help(self) -> None:
        script = SOURCE / "scripts" / "helpers" / "command_reference.py"
        self.expect(run(sys.executable, script, "--check", YOKE), 0)

    def test_the_releases_are_those_that_are_served(self) -> None:
        (served,) = re.findall(r"\((oneAPI .*)\)", run(YOKE, "--version").stdout)
        for page in ("README.md", "docs/compatibility.md"):
            text = " ".join((SOURCE / page).read_text().split())
            self.assertTrue(f"serves {served}." in text, f"{page} should say: serves {served}.")

    def test_links_lead_somewhere_and_every_page_is_listed(self) -> None:
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(f"{page.name}: {target}#{anchor}"):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(path))
        readme = PAGES[0].read_text()
        paths = [str(page.relative_to(SOURCE)) for page in PAGES[1:]]
        self.assertEqual([path for path in paths if path not in readme], [])


unittest.main()
