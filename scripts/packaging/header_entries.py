"""Reads the public names of a header, each with its declaration and its comment."""

import re
from dataclasses import dataclass, field
from pathlib import Path

KINDS = (
    ("macro", r"#define (\w+)"),
    ("type", r"typedef [^{]*\(\*(\w+)\)"),
    ("type", r"typedef .*?(\w+);$"),
    ("function", r"(?!template|using|inline)\w[^({=]*?(\w+)\("),
)


@dataclass
class Name:
    name: str
    kind: str
    declaration: str
    line: int


@dataclass
class Entry:
    """A comment, and the names that follow it with no empty line between."""

    comment: list[str]
    names: list[Name] = field(default_factory=list)


@dataclass
class Header:
    path: Path
    introduction: list[str]
    entries: list[Entry]


def is_whole(code: str) -> bool:
    if code.startswith("#"):
        return not code.endswith("\\")
    bare = re.sub(r"//.*", "", code).rstrip()
    is_linkage = re.fullmatch(r'extern "C(\+\+)?" \{|\}', bare)
    return bool(is_linkage) or (bare.count("{") == bare.count("}") and bare.endswith((";", "}")))


def name_of(code: str, line: int) -> Name | None:
    bare = " ".join(re.sub(r"//.*", "", code).split())
    for kind, pattern in KINDS:
        if found := re.match(pattern, bare):
            if not re.fullmatch(r"(yoke|YOKE)_\w*[^_]", found[1]):
                return None
            if kind == "macro":
                # A constant's value is a fact for its users. What a call expands to is not.
                head = re.match(r"#define \w+(\([^)]*\))?", bare.replace(" \\", ""))
                is_hidden = head and (head[1] or re.search(r"\w_\b", bare))
                code = head[0] if head and is_hidden else bare.replace(" \\", "")
            elif kind == "function" and "{" in code:
                code = code[: code.index("{")].rstrip() + ";"
            return Name(found[1], kind, code, line)
    return None


def read_header(path: Path) -> Header:
    lines = path.read_text(encoding="utf-8").splitlines()
    header = Header(path, [], [])
    entry = Entry(header.introduction)
    seen = {f"YOKE_{path.stem.upper()}_H"}
    code = ""
    follows_code = False
    for number, line in enumerate(lines, 1):
        if not code and re.match(r"// (clang-format|NOLINT)", line):
            continue
        if not code and (line.startswith("//") or not line):
            if follows_code or not line:
                entry = Entry([])
            entry.comment += [line[3:]] if line else []
            follows_code = False
            continue
        code += "\n" + line if code else line
        if not is_whole(code):
            continue
        name = name_of(code, number - code.count("\n"))
        # A macro may wrap a function of its name, or have a form for each language.
        if name and name.name not in seen:
            seen.add(name.name)
            header.entries += [] if entry.names else [entry]
            entry.names.append(name)
        code = ""
        follows_code = True
    return header


def uncommented(header: Header) -> list[str]:
    return [
        f"{header.path}:{name.line}: {name.name} has no comment"
        for entry in header.entries
        if not entry.comment
        for name in entry.names
    ]
