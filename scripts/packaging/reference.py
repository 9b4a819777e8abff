"""Writes libyoke's reference from its headers' comments: as man pages, or as one Markdown file."""

import argparse
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from header_entries import Entry, Header, read_header, uncommented
from manual_page import escape


def paragraphs(comment: list[str]) -> Iterator[tuple[bool, str]]:
    """Each with whether it is code: indented, or nothing but calls."""
    for text in "\n".join(comment).split("\n\n"):
        if text:
            yield bool(re.fullmatch(r"((  .*|\w+\(.*\))(\n|$))+", text)), text


def summary(comment: list[str]) -> str:
    prose = next((text for is_code, text in paragraphs(comment) if not is_code), "")
    return re.split(r"\.(?: |$)", " ".join(prose.split()))[0]


def names_of(entry: Entry) -> list[str]:
    return [name.name for name in entry.names]


def declarations(entry: Entry) -> str:
    return "\n".join(name.declaration for name in entry.names)


def roff(comment: list[str]) -> str:
    parts = [
        f".EX\n{escape(text)}\n.EE"
        if is_code
        else re.sub(r"`(.*?)`", r"\\fI\1\\fR", escape(text), flags=re.DOTALL)
        for is_code, text in paragraphs(comment)
    ]
    return "\n.PP\n".join(parts)


def man_page(title: str, version: str, sections: dict[str, str]) -> str:
    now = time.gmtime(float(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    head = f'.TH {title.upper()} 3 {time.strftime("%Y-%m-%d", now)} "libyoke {version}"\n'
    return head + "".join(f".SH {name}\n{text}\n" for name, text in sections.items() if text)


def entry_page(header: Header, entry: Entry, known: set[str], version: str) -> str:
    names = names_of(entry)
    include = "extensions.h" if header.path.name == "extensions.h" else "yoke.h"
    mentioned = re.findall(r"\w+", " ".join([*entry.comment, declarations(entry)]))
    others = ["libyoke", *sorted(known.intersection(mentioned).difference(names))]
    sections = {
        "NAME": f"{', '.join(names)} \\- {escape(summary(entry.comment).replace('`', ''))}",
        "SYNOPSIS": f".nf\n#include <yoke/{include}>\n\n{escape(declarations(entry))}\n.fi",
        "DESCRIPTION": roff(entry.comment),
        "NOTES": f"Of all in <yoke/{header.path.name}>:\n.PP\n{roff(header.introduction)}",
        "SEE ALSO": ",\n".join(f".BR {name} (3)" for name in others),
    }
    return man_page(names[0], version, sections)


def overview_page(headers: list[Header], version: str) -> str:
    parts = []
    for header in headers:
        parts.append(f".SS <yoke/{header.path.name}>\n{roff(header.introduction)}")
        for entry in header.entries:
            sentence = roff([summary(entry.comment) + "."])
            parts.append(f".TP\n\\fB{', '.join(names_of(entry))}\\fR\n{sentence}")
    sections = {
        "NAME": "libyoke \\- places, memory spaces and parallel loops for C",
        "SYNOPSIS": ".nf\n#include <yoke/yoke.h>\n\n"
        + escape("cc program.c $(pkg-config --cflags --libs yoke)")
        + "\n.fi",
        "DESCRIPTION": "\n".join(parts),
        "SEE ALSO": ".BR yoke (1)",
    }
    return man_page("libyoke", version, sections)


def write_man_pages(headers: list[Header], folder: Path, version: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    known = {name for header in headers for entry in header.entries for name in names_of(entry)}
    (folder / "libyoke.3").write_text(overview_page(headers, version), encoding="utf-8")
    for header in headers:
        for entry in header.entries:
            page = entry_page(header, entry, known, version)
            for name in names_of(entry):
                (folder / f"{name}.3").write_text(page, encoding="utf-8")


def markdown(comment: list[str]) -> Iterator[str]:
    for is_code, text in paragraphs(comment):
        plain = re.sub(
            r"(`.*?`)|([<*\[])", lambda found: found[1] or "\\" + found[2], text, flags=re.DOTALL
        )
        yield f"```text\n{text}\n```" if is_code else plain


def write_markdown(headers: list[Header], path: Path, version: str) -> None:
    parts = [f"# Reference of libyoke {version}"]
    for header in headers:
        parts += [f"## `<yoke/{header.path.name}>`", *markdown(header.introduction)]
        for entry in header.entries:
            title = ", ".join(f"`{name}`" for name in names_of(entry))
            parts += [f"### {title}", f"```c\n{declarations(entry)}\n```", *markdown(entry.comment)]
    path.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="their folder")
    parser.add_argument("--check", action="store_true", help="fail on a name with no comment")
    parser.add_argument("--output", type=Path, help="a .md file, or a folder for the man pages")
    parser.add_argument("--depfile", type=Path)
    parser.add_argument("--version", default="")
    arguments = parser.parse_args()
    paths = sorted(arguments.headers.glob("*.h"), key=lambda path: (path.name != "yoke.h", path))
    headers = [
        header
        for header in map(read_header, paths)
        if header.entries or header.path.name == "yoke.h"
    ]
    if arguments.check and (
        faults := [fault for header in headers for fault in uncommented(header)]
    ):
        sys.exit("\n".join(faults))
    if arguments.output:
        write = write_markdown if arguments.output.suffix == ".md" else write_man_pages
        write(headers, arguments.output, arguments.version)
    if arguments.depfile:
        # The folder's own time changes with a new header.
        target, *inputs = (
            str(path).replace(" ", "\\ ") for path in (arguments.output, arguments.headers, *paths)
        )
        arguments.depfile.write_text(f"{target}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main()
