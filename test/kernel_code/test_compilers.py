"""The headers serve gcc and clang, for C11 and for C++17, with no warning."""

import unittest

from optional_dependency import require_commands
from programs import HERE, HOST, ProgramTest
from support import run


class Compilers(ProgramTest):
    def test_cplusplus(self) -> None:
        # The sanitizer would show an item that points to a temporary.
        for compiler, *options in (
            ("g++", "-std=c++17", "-fsanitize=address"),
            ("clang++", "-std=c++17", "-O2", "-DNDEBUG"),
        ):
            with self.subTest(compiler):
                program = self.build(compiler, HERE / "from_cplusplus.cpp", *options)
                self.expect(run(program, **HOST), 0, ": 0 of")

    def test_each_compilers_expansions(self) -> None:
        for compiler, standard in (("gcc", "-std=gnu17"), ("clang", "-std=c11")):
            with self.subTest(compiler):
                # It has a #define within a macro's arguments.
                options = [standard, "-D_GNU_SOURCE", "-Wno-pedantic"]
                program = self.build(compiler, HERE / "sources.c", *options)
                self.expect(run(program, **HOST), 0, ": 0 of")


require_commands("gcc", "clang", "g++", "clang++")
unittest.main()
