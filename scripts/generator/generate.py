"""Renders templates/NAME.jinja into each output file called NAME."""

from __future__ import annotations

import argparse
from pathlib import Path

import jinja2

from description import read_api
from model import Variable, declare

TEMPLATES = Path(__file__).parent / "templates"


def parameters(params: list[Variable]) -> str:
    return ", ".join(param.declaration for param in params) or "void"


def arguments(params: list[Variable]) -> str:
    return ", ".join(param.name for param in params)


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so that what includes it is not rebuilt."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--description", type=Path, nargs="+", required=True)
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    options = parser.parse_args()

    api = read_api(options.description)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(parameters=parameters, arguments=arguments)
    environment.globals.update(api=api, declare=declare)
    for path in options.output:
        write_if_changed(path, environment.get_template(f"{path.name}.jinja").render())


if __name__ == "__main__":
    main()
