"""The API as the tables of layers/tracing/print_tables.h, and the list of urPrint functions."""

from __future__ import annotations

import re
from dataclasses import dataclass

from model import Api, Enum, Enumerator, Function, Variable

SCALAR_KINDS = {
    "void": "VOID",
    "char": "CHARACTER",
    "bool": "UNSIGNED",
    "unsigned char": "UNSIGNED",
    "uint8_t": "UNSIGNED",
    "uint32_t": "UNSIGNED",
    "uint64_t": "UNSIGNED",
    "size_t": "UNSIGNED",
    "int": "SIGNED",
    "int32_t": "SIGNED",
    "float": "FLOAT",
    "ur_bool_t": "BOOLEAN",
}


@dataclass(frozen=True)
class Printer:
    """An exported function that prints one type, or the arguments of one function."""

    name: str
    parameter: str
    type: str | None = None
    function: str | None = None


def printer_name(stem: str) -> str:
    """A word that starts with a digit keeps its underscore: urPrintEnqueueUsmFill_2dParams."""
    return "urPrint" + re.sub(r"(?:^|_)([a-z])", lambda match: match[1].upper(), stem)


def printers(api: Api) -> list[Printer]:
    found = [
        Printer(printer_name(enum.stem + "s" * enum.is_flags), f"enum {name} value", type=name)
        for name, enum in api.enums.items()
    ]
    found += [
        Printer(printer_name(name[len("ur_") : -len("_t")]), f"struct {name} value", type=name)
        for name, struct in api.structs.items()
        if struct.keyword == "struct"
    ]
    found += [
        Printer(
            printer_name(f"{function.stem}_params"),
            f"const struct ur_{function.stem}_params_t *params",
            function=function.enumerator,
        )
        for function in api.public_functions
    ]
    return found


def initializer(**members: object) -> str:
    return "{" + ", ".join(f".{name} = {value}" for name, value in members.items() if value) + "}"


class PrintTables:
    """Each list holds C initializers."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.names: dict[str, int] = {"": 0}
        self.names_size = 1
        self.enumerators: list[str] = []
        self.members: list[str] = []
        kinds = self.classify()
        self.index = {name: index for index, name in enumerate(kinds)}
        self.enum_starts = {name: self.add_enumerators(enum) for name, enum in api.enums.items()}
        self.types = [self.describe_type(name, kind) for name, kind in kinds.items()]
        self.functions = {
            function.enumerator: self.describe_function(function)
            for function in api.functions.values()
        }

    def describe_function(self, function: Function) -> str:
        forms = sorted(self.api.forms(function.exported_name), key=lambda form: form.name)
        later = forms[forms.index(function) + 1 :]
        return initializer(
            name=self.name(function.exported_name),
            name_length=len(function.exported_name),
            first=self.add_members(function.params),
            count=len(function.params),
            exported_id=forms[0].enumerator,
            later_form=later and later[0].enumerator,
            slot=f"API_SLOT({function.slot})" if function.table else "RELEASE_EMPTY_SLOT",
        )

    def classify(self) -> dict[str, str]:
        api = self.api
        aliases = {
            name: "NATIVE" if target == "uintptr_t" else SCALAR_KINDS[target]
            for name, target in api.aliases.items()
            if name not in SCALAR_KINDS
        }
        return {
            **SCALAR_KINDS,
            **aliases,
            **dict.fromkeys(api.handles, "HANDLE"),
            **dict.fromkeys(api.callbacks, "CALLBACK"),
            **dict.fromkeys(api.enums, "ENUM"),
            "ur_api_version_t": "VERSION",
            **dict.fromkeys(api.flag_sets, "FLAGS"),
            **{name: struct.keyword.upper() for name, struct in api.structs.items()},
        }

    def name(self, text: str) -> int:
        if text not in self.names:
            self.names[text] = self.names_size
            self.names_size += len(text) + 1
        return self.names[text]

    def describe_type(self, name: str, kind: str) -> str:
        first = count = 0
        if enum := self.api.enums.get(name) or self.api.flag_sets.get(name):
            first, count = self.enum_starts[enum.name], len(enum.distinct_values)
        elif struct := self.api.structs.get(name):
            first, count = self.add_members(struct.fields, name), len(struct.fields)
        return initializer(
            name=self.name(name),
            kind=f"PRINT_{kind}",
            size=0 if name == "void" else f"sizeof({name})",
            first=first,
            count=count,
        )

    def type_named_by(self, enum: Enum, value: Enumerator) -> str:
        if enum.name == "ur_structure_type_t":
            return f"ur_{value.name.removeprefix(enum.prefix).lower()}_t"
        return value.result_type or "void"

    def add_enumerators(self, enum: Enum) -> int:
        first = len(self.enumerators)
        for value in enum.distinct_values:
            element, bracket, _ = self.type_named_by(enum, value).partition("[")
            self.enumerators.append(
                initializer(
                    name=self.name(value.name),
                    value=value.name,
                    type=self.index[element.rstrip(" *")],
                    indirections=element.count("*"),
                    is_array=int(bool(bracket)),
                )
            )
        return first

    def tag_prefix(self, union: str) -> str:
        """The prefix of the enumerators that choose among a union's members."""
        return next(
            self.api.enums[tag.type].prefix
            for struct in self.api.structs.values()
            for member in struct.fields
            for tag in struct.fields
            if member.type == union and member.tags["tagged_by"] == tag.name
        )

    def add_members(self, members: list[Variable], struct: str | None = None) -> int:
        first = len(self.members)
        places: dict[str | None, int] = {
            member.name: place for place, member in enumerate(members, 1)
        }
        for member in members:
            tags = member.tags
            is_chain = member.name == "pNext" and "unreliable" not in tags
            self.members.append(
                initializer(
                    name=self.name(member.name),
                    type=self.index[member.base_type],
                    indirections=member.type.count("*"),
                    offset=struct and f"offsetof({struct}, {member.name})",
                    extent=member.extent.strip("[]"),
                    count=places.get("propSize" if "typed_by" in tags else member.count),
                    selector=places.get(tags.get("typed_by") or tags.get("tagged_by")),
                    when=struct and "when" in tags and self.tag_prefix(struct) + tags["when"],
                    is_chain=int(is_chain),
                    is_output=int(not struct and not member.is_input),
                )
            )
        return first
