"""yoke-embed joins a file of kernels with what it includes."""

import sys
import unittest

from programs import HOST, ProgramTest
from support import SOURCE, Result, run

MAIN = """
#include <stdio.h>
#include "a.kernels.h"
#include <yoke/yoke.h>
int main(void) {
    int sum = 0;
    if (yoke_for_each((i, 1), (a_kernels, YOKE_MACRO(EXTRA), YOKE_SUM(sum)), sum += value())) {
        return puts(yoke_error()) >= 0;
    }
    return printf("value %d; %s\\n", sum, a_kernels.text) < 0;
}
"""


class Embedding(ProgramTest):
    def embed(self, files: dict[str, str]) -> Result:
        for name, text in files.items():
            (self.scratch / name).parent.mkdir(exist_ok=True)
            (self.scratch / name).write_text(text, encoding="utf-8")
        paths = [self.scratch / name for name in ("a.kernels", "a.kernels.h", "my folder", "a.d")]
        script = SOURCE / "scripts" / "packaging" / "embed.py"
        return run(sys.executable, script, *paths[:2], "-I", paths[2], "--depfile", paths[3])

    def run_with(self, files: dict[str, str], *options: str) -> Result:
        self.expect(self.embed({**files, "main.c": MAIN}), 0)
        return run(self.build("cc", self.scratch / "main.c", "-std=c11", *options), **HOST)

    def test_guards_are_resolved_and_text_stays_text(self) -> None:
        result = self.run_with(
            {
                "a.kernels": '#include <b.h> // b\n#include "c.h"\n#include <math.h>\n'
                '/*\n#include "absent.h"\n*/\n'
                "YOKE_FUNCTION int value(void) { return B + c() + __LINE__; }",
                "my folder/b.h": '// b\n#ifndef B_H\n#define B_H\n#include "../c.h"\n'
                "#define B /* one\n hundred */ 100\n#endif\n",
                "c.h": "\ufeff#pragma once\n#include <b.h>\n"
                'YOKE_FUNCTION int c(void) { return 10 * sizeof "\\"é//?"; }',
            }
        )
        self.expect(result, 0, "value 177")
        self.assertNotIn("#if", result.stdout)
        self.assertIn("my\\ folder/b.h", (self.scratch / "a.d").read_text())

    def test_an_include_under_a_condition(self) -> None:
        files = {
            "a.kernels": '#ifdef EXTRA\n#include "b.h"\n#include "c.h"\n'
            '#elif 0\n#include "absent.h"\n#endif\n#include "b.h"\n#include "c.h"\n'
            "YOKE_FUNCTION int value(void) { return b() + c() + __LINE__; }",
            "b.h": "#pragma once\nYOKE_FUNCTION int b(void) { return 10; }",
            "c.h": "#ifndef C\n#define C\nYOKE_FUNCTION int c(void) { return 100; }\n#endif",
        }
        self.expect(self.run_with(files), 0, "value 119")
        self.expect(self.run_with(files, "-DEXTRA"), 0, "value 119")

    def test_mistakes_name_their_file_and_line(self) -> None:
        files = {"a.kernels": '\n#include "b.h"', "b.h": "\n\nint value(void) { return typo; }"}
        self.expect(self.run_with(files), 1, "b.h:3:", "typo")
        self.expect(self.embed({"b.h": '\n#include "absent.h"'}), 1, 'b.h:2: "absent.h" is not')
        self.expect(self.embed({"b.h": "#include NAME"}), 1, "b.h:1: an #include of a macro")
        self.expect(self.embed({"b.h": '#include "a.kernels"'}), 1, "includes itself")


unittest.main()
