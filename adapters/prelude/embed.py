#!/usr/bin/env python3
"""Joins the parts of a prelude, or of the translator's templates, into a C function."""

import argparse
from pathlib import Path


def literal(line: str) -> str:
    escaped = line.replace("\\", "\\\\").replace('"', '\\"').replace("?", "\\?")
    return f'        "{escaped}\\n"\n'


def name_variadic_parameters(line: str) -> str:
    """NVIDIA's OpenCL compiler refuses C99's variadic macros, and takes GNU's named form."""
    return line.replace("...)", "yoke_rest...)").replace("__VA_ARGS__", "yoke_rest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("header", help="that declares the function")
    parser.add_argument("function")
    parser.add_argument("output", type=Path)
    parser.add_argument("parts", type=Path, nargs="+")
    arguments = parser.parse_args()

    lines: list[str] = []
    for part in arguments.parts:
        lines.append(f'#line 1 "yoke-prelude/{part.name}"')
        lines.extend(part.read_text(encoding="utf-8").splitlines())
    if arguments.function == "prelude_opencl":
        lines = [name_variadic_parameters(line) for line in lines]
    arguments.output.write_text(
        f'#include "{arguments.header}"\n\n'
        f"const char *{arguments.function}(void) {{\n    return\n"
        + "".join(map(literal, lines))
        + "        ;\n}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
