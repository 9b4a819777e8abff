"""Renders each template, with the API description, into the output at the same position."""

from __future__ import annotations

import argparse
from pathlib import Path

import jinja2

from checks import checks_of, handle_inputs, unchecked
from core_calls import core_call
from description import read_api
from fingerprints import functions_hash, table_version
from model import Api, Variable, declare
from printing import PrintTables, printers
from validation import validation_plan


def parameters(params: list[Variable]) -> str:
    return ", ".join(param.declaration for param in params) or "void"


def arguments(params: list[Variable]) -> str:
    return ", ".join(param.name for param in params)


def read_names(path: Path, api: Api) -> set[str]:
    """Reads a list of functions, one a line, with # comments."""
    names = {line.partition("#")[0].strip() for line in path.read_text("utf-8").splitlines()} - {""}
    if unknown := names - api.functions.keys():
        raise SystemExit(f"{path}: no such function: {', '.join(sorted(unknown))}")
    return names


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so that what includes it is not rebuilt."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--description", type=Path, nargs="+", required=True)
    parser.add_argument("--template", nargs="+", required=True)
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    parser.add_argument("--unsupported", type=Path, help="functions that adapters refuse")
    options = parser.parse_args()

    api = read_api(options.description)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: Path(name).read_text("utf-8")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(parameters=parameters, arguments=arguments)
    environment.globals.update(
        api=api,
        checks_of=checks_of,
        core_call=core_call,
        declare=declare,
        functions_hash=functions_hash,
        table_version=table_version,
        handle_inputs=handle_inputs,
        print_tables=PrintTables,
        printers=printers,
        unchecked=unchecked,
        validation_plan=validation_plan,
        unsupported=read_names(options.unsupported, api) if options.unsupported else set(),
    )
    for template, path in zip(options.template, options.output, strict=True):
        write_if_changed(path, environment.get_template(template).render())


if __name__ == "__main__":
    main()
