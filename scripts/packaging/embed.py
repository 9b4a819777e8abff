#!/usr/bin/env python3
"""Writes a header that holds a file of kernels, with all that it includes, as a yoke_source_t."""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# What kernels have of these, they have without asking. So a file may be shared with the program.
BUILT_IN = re.compile(
    r"(assert|float|inttypes|limits|math|stdbool|stddef|stdint|stdio|stdlib|tgmath|yoke/\w+)\.h"
)
COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
# Any byte is a character in this encoding, and comes back as it was.
BYTES = "latin-1"


class MistakeError(Exception):
    pass


@dataclass
class Line:
    """With its continuations, and without comments."""

    number: int
    text: str
    directive: str
    operand: str


def without_comment(match: re.Match[str]) -> str:
    return " " + "\\\n" * match[0].count("\n") if match[0].startswith("/") else match[0]


def read_lines(path: Path) -> list[Line]:
    code = path.read_text(encoding=BYTES).removeprefix("\xef\xbb\xbf")
    lines = []
    number = 1
    for text in re.split(r"(?<!\\)\n", COMMENT_OR_LITERAL.sub(without_comment, code)):
        words = re.match(r"\s*#\s*(\w*)(.*)", text.replace("\\\n", ""))
        lines.append(
            Line(number, text, words[1] if words else "", words[2].strip() if words else "")
        )
        number += text.count("\n") + 1
    return lines


def nesting(line: Line) -> int:
    return (line.directive in ("if", "ifdef", "ifndef")) - (line.directive == "endif")


def find_guard(lines: list[Line]) -> list[Line]:
    """The #ifndef and #endif around all of a file, where the #define of that name comes first."""
    code = [line for line in lines if line.text.replace("\\\n", "").strip()]
    if [line.directive for line in code[:2]] != ["ifndef", "define"]:
        return []
    depth = 0
    for line in code[:-1]:
        depth += nesting(line)
        if depth == 0 or (depth == 1 and line.directive in ("else", "elif")):
            return []
    is_guard = code[0].operand == code[1].operand and code[-1].directive == "endif"
    return [code[0], code[-1]] if is_guard else []


def quote(text: str) -> str:
    return '"' + re.sub(r'[^ -~]|["\\?]', lambda byte: f"\\{ord(byte[0]):03o}", text) + '"'


def position(path: Path, number: int) -> str:
    return f"#line {number} {quote(bytes(path).decode(BYTES))}"


@dataclass
class Joiner:
    """Resolves guards where that is sure, since libyoke checks more of code with no #if."""

    folders: list[Path]
    read: list[Path] = field(default_factory=list)
    open_files: list[Path] = field(default_factory=list)
    surely_included: set[Path] = field(default_factory=set)

    def include(self, line: Line, includer: Path, is_sure: bool) -> Iterator[str]:
        quoted = re.fullmatch(r'"(.+)"|<(.+)>', line.operand)
        name = (
            (quoted[1] or quoted[2]).encode(BYTES).decode(errors="surrogateescape")
            if quoted
            else ""
        )
        folders = [includer.parent, *self.folders] if line.operand[:1] == '"' else self.folders
        found = [folder / name for folder in folders if name and (folder / name).is_file()]
        if BUILT_IN.fullmatch(name) and (not found or line.operand[0] == "<"):
            return
        if found:
            yield from self.join(found[0].resolve(), is_sure)
            return
        cause = (
            f"{line.operand} is not beside the file or in a folder that -I names"
            if quoted
            else "an #include of a macro cannot be embedded"
        )
        if is_sure:
            raise MistakeError(f"{includer}:{line.number}: {cause}")
        yield f"#error {cause}"

    def join(self, path: Path, is_sure: bool) -> Iterator[str]:
        lines = read_lines(path)
        guard = find_guard(lines)
        once = [line for line in lines if (line.directive, line.operand) == ("pragma", "once")]
        if (guard or once) and (path in self.open_files or path in self.surely_included):
            return
        if path in self.open_files:
            raise MistakeError(f"{path} includes itself, and has no guard")
        # An earlier #include under a condition may have taken effect, or not.
        is_first = is_sure and path not in self.read
        self.read.append(path)
        if is_sure:
            self.surely_included.add(path)
        self.open_files.append(path)
        own_guard = f"YOKE_ONCE_{self.read.index(path)}" if once and not is_first else ""
        if own_guard:
            yield f"#ifndef {own_guard}\n#define {own_guard}"
        yield position(path, 1)
        depth = 0
        for line in lines:
            depth += 0 if line in guard else nesting(line)
            if line.directive == "include":
                yield from self.include(line, path, is_sure and depth == 0)
            elif line in once or (is_first and line in guard):
                yield "\n" * line.text.count("\n")
            else:
                yield line.text
            # A #line within a part that the preprocessor leaves out has no effect.
            if line.directive in ("include", "elif", "else", "endif"):
                yield position(path, line.number + line.text.count("\n") + 1)
        if own_guard:
            yield "#endif"
        self.open_files.pop()


def write_header(header: Path, name: str, file: Path, text: str) -> None:
    literals = "\n".join(f'    {quote(line)[:-1]}\\n"' for line in text.split("\n"))
    header.write_text(
        "// Written by yoke-embed.\n#pragma once\n#include <yoke/sources.h>\n\n"
        f"static const yoke_source_t {name} __attribute__((unused)) = {{__extension__\n"
        f"{literals},\n    {quote(bytes(file).decode(BYTES))}, 1}};\n",
        encoding="ascii",
    )


def write_depfile(depfile: Path, header: Path, inputs: list[Path]) -> None:
    target, *sources = (
        re.sub(rb"([ #])", rb"\\\1", bytes(path)).replace(b"$", b"$$")
        for path in (header, *dict.fromkeys(inputs))
    )
    depfile.write_bytes(target + b": " + b" ".join(sources) + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="yoke-embed", description=__doc__)
    parser.add_argument("file", type=Path, help="NAME.kernels defines the source NAME_kernels")
    parser.add_argument("header", type=Path)
    parser.add_argument(
        "-I",
        dest="folders",
        metavar="FOLDER",
        type=Path,
        action="append",
        default=[],
        help="where included files are looked for",
    )
    parser.add_argument(
        "--depfile", type=Path, help="gets the files that were read, for make or ninja"
    )
    arguments = parser.parse_args()
    name = re.sub(r"\W", "_", arguments.file.name, flags=re.ASCII)
    joiner = Joiner(arguments.folders)
    try:
        if name[:1].isdigit():
            raise MistakeError(f"{arguments.file} would define {name}, which starts with a digit")
        file = arguments.file.resolve()
        write_header(arguments.header, name, file, "\n".join(joiner.join(file, True)))
        if arguments.depfile:
            write_depfile(arguments.depfile, arguments.header, joiner.read)
    except (MistakeError, OSError) as error:
        sys.exit(f"yoke-embed: {error}")


if __name__ == "__main__":
    main()
