"""Reads the YAML files of scripts/api into the model."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import yaml

from model import (
    Api,
    Callback,
    Enum,
    Enumerator,
    Function,
    Handle,
    Release,
    Rule,
    Struct,
    Table,
    Variable,
)

DECLARATION = re.compile(r"(?P<type>.*?) ?(?P<name>\w+)(?P<extent>\[\d+\])?")
TAG = re.compile(r"(\w+)(?:\(([^)]*)\))?")
KNOWN_TAGS = {
    "alloc",
    "any_value",
    "bounds",
    "cleared",
    "count",
    "exact",
    "inout",
    "lenient",
    "optional",
    "out",
    "release",
    "retain",
    "root",
    "tagged_by",
    "typed_by",
    "unreliable",
    "when",
}


def read_variable(line: str) -> Variable:
    declaration, _, tag_text = line.partition(" | ")
    match = DECLARATION.fullmatch(declaration)
    tags = dict(TAG.findall(tag_text))
    if not match or not tags.keys() <= KNOWN_TAGS:
        raise ValueError(f"not a declaration with known tags: {line}")
    variable = Variable(match["name"], match["type"], match["extent"] or "", tags)
    if not variable.is_input and not variable.is_pointer:
        raise ValueError(f"only a pointer can be an output: {line}")
    return variable


def read_enum(name: str, entries: dict[str, Any], is_flags: bool) -> Enum:
    enum = Enum(name, [], is_flags)
    for suffix, entry in entries.items():
        number, *details = entry if isinstance(entry, list) else [entry]
        enum.values.append(
            Enumerator(
                name=enum.prefix + suffix,
                value=1 << number if is_flags else number,
                result_type=details[0] if details else None,
                optional="optional" in details,
            )
        )
    return enum


def read_rule(entry: dict[str, Any]) -> Rule:
    (code,) = entry.keys() - {"strict", "each"}
    return Rule(code, entry[code], entry.get("strict", False), entry.get("each"))


def read_function(name: str, entry: dict[str, Any]) -> Function:
    return Function(
        name=name,
        id=entry.get("id", -1),
        about=entry["about"],
        params=[read_variable(line) for line in entry.get("params", [])],
        rules=[read_rule(rule) for rule in entry.get("refuses", [])],
        only_releases=entry.get("only_releases", False),
        works_after_fork=entry.get("works_after_fork", False),
        loader_takes_part=entry.get("loader_takes_part", False),
    )


def add_declarations(api: Api, document: dict[str, Any]) -> None:
    api.version = document.get("version", api.version)
    api.aliases.update(document.get("aliases", {}))
    api.strings.update(document.get("strings", {}))
    for name, code in document.get("handles", {}).items():
        api.handles[name] = Handle(name, code)
    for section in ("enums", "flags"):
        for name, entries in document.get(section, {}).items():
            api.enums[name] = read_enum(name, entries, is_flags=section == "flags")
    for keyword in ("struct", "union"):
        for name, lines in document.get(keyword + "s", {}).items():
            api.structs[name] = Struct(name, keyword, [read_variable(line) for line in lines])
    for name, entry in document.get("callbacks", {}).items():
        params = [read_variable(line) for line in entry["params"]]
        api.callbacks[name] = Callback(name, entry["returns"], params)
    for name, entry in document.get("functions", {}).items():
        api.functions[name] = read_function(name, entry)


def add_release(api: Api, document: dict[str, Any]) -> None:
    """A slot that is "reserved", or whose name has a question mark, stays empty."""
    tables = []
    for name, lines in document["tables"].items():
        is_empty = [line == "reserved" or line.endswith("?") for line in lines]
        slots = [
            None if empty else api.functions[line]
            for line, empty in zip(lines, is_empty, strict=True)
        ]
        tables.append(Table(name, slots))
        if name not in [table.name for table in api.tables]:
            api.tables.append(Table(name, []))
        merged = next(table for table in api.tables if table.name == name)
        for function in slots:
            if function and not function.table:
                function.table = name
                merged.slots.append(function)
    lines = [line for lines in document["tables"].values() for line in lines if line != "reserved"]
    functions = [re.sub(r"(\d{4}|\?)$", "", line) for line in lines]
    queries = document.get("device_queries", {})
    api.releases.append(Release(document["names"], document["libsycl"], tables, functions, queries))


def number_functions(api: Api) -> None:
    """Later forms are numbered behind the API's own functions."""
    ids = [Enumerator(function.enumerator, function.id) for function in api.public_functions]
    api.enums["ur_function_t"] = Enum("ur_function_t", sorted(ids, key=lambda entry: entry.value))
    later_forms = [function for function in api.functions.values() if not function.is_public]
    for number, function in enumerate(later_forms, api.enums["ur_function_t"].largest.value + 1):
        function.id = number


def read_api(paths: list[Path]) -> Api:
    documents = [yaml.load(path.read_text("utf-8"), Loader=yaml.CSafeLoader) for path in paths]
    api = Api()
    for document in documents:
        add_declarations(api, document)
    releases = [document for document in documents if "tables" in document]
    for document in sorted(releases, key=lambda entry: [*map(int, entry["names"][0].split("."))]):
        add_release(api, document)
    number_functions(api)
    return api
