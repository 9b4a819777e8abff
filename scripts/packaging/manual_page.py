"""Prints yoke(1), from the help and the settings of the built command that the argument names."""

import json
import os
import re
import subprocess
import sys
import time


def ask(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], text=True)


def escape(text: str) -> str:
    for plain, roff in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq")):
        text = text.replace(plain, roff)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def print_item(tag: str, text: str) -> None:
    print(f".TP\n\\fB{escape(tag)}\\fR\n{escape(' '.join(text.split()))}")


def items_of(listing: str) -> list[tuple[str, str]]:
    """An item is indented by two spaces, and a wider gap or a deeper line starts its text."""
    return re.findall(r"^  (\S+(?: \S+)*)(.*(?:\n {3}.*)*)", listing, re.MULTILINE)


def print_paragraph(paragraph: str) -> None:
    heading, _, body = paragraph.partition("\n")
    if heading.startswith("Usage: "):
        lines = [line.strip() for line in paragraph[len("Usage: ") :].splitlines()]
        print(".nf\n\\fB" + escape("\n".join(lines)) + "\\fR\n.fi")
    elif heading == "Examples:":
        print(f".PP\nExamples:\n.PP\n.EX\n{escape(body)}\n.EE")
    elif heading.endswith(":") and body.startswith("  "):
        for tag, text in items_of(body):
            print_item(tag, text)
    else:
        print(f".PP\n{escape(paragraph)}")


def print_subcommands(words: list[str], help_text: str) -> None:
    listing = re.search(r"^(?:Commands|Benchmarks):\n((?: .*\n)+)", help_text, re.MULTILINE)
    for name, _ in items_of(listing[1]) if listing else []:
        own_help = ask(*words, name, "--help")
        print(f'.SS "yoke {" ".join([*words, name])}"')
        for paragraph in own_help.strip().split("\n\n"):
            print_paragraph(paragraph)
        print_subcommands([*words, name], own_help)


def main() -> None:
    overview = ask("--help")
    usage, description, commands, *_ = overview.split("\n\n")
    now = time.gmtime(float(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    print(f'.TH YOKE 1 {time.strftime("%Y-%m-%d", now)} "{ask("--version").strip()}"')
    print(".SH NAME\nyoke \\- list, use, test and time Unified Runtime devices\n.SH SYNOPSIS")
    print_paragraph(usage)
    print(f".SH DESCRIPTION\n{escape(description)}")
    print_paragraph(commands)
    print(".SH COMMANDS")
    print_subcommands([], overview)
    print(".SH ENVIRONMENT")
    for setting in json.loads(ask("info", "--settings", "--json"))["settings"]:
        default = f" The default is {setting['default']}." if setting["default"] else ""
        print_item(setting["name"], setting["help"] + default)


if __name__ == "__main__":
    main()
