"""The API, as the templates see it. See docs/contributing/api-description.md."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property


def snake_case(name: str) -> str:
    """Turns urEnqueueUSMFill2D into enqueue_usm_fill_2d."""
    words = re.findall(r"P2P|\dD|\d{4}|[A-Z]+(?![a-z])|[A-Z][a-z]+", name.removeprefix("ur"))
    return "_".join(words).lower()


def declare(type_name: str, name: str) -> str:
    return f"{type_name}{name}" if type_name.endswith("*") else f"{type_name} {name}"


@dataclass(frozen=True)
class Variable:
    """A parameter or a field."""

    name: str
    type: str
    extent: str  # "[3]" for a fixed array.
    tags: dict[str, str]

    @property
    def declaration(self) -> str:
        return declare(self.type, self.name) + self.extent

    @property
    def base_type(self) -> str:
        return self.type.removeprefix("const ").rstrip(" *")

    @property
    def is_pointer(self) -> bool:
        return self.type.endswith("*")

    @property
    def is_input(self) -> bool:
        return "out" not in self.tags and "inout" not in self.tags

    @property
    def is_wait_list(self) -> bool:
        return self.name.endswith("WaitList") and "optional" in self.tags

    @property
    def count(self) -> str | None:
        """The variable that holds this array's length."""
        return self.tags.get("count")


@dataclass(frozen=True)
class Handle:
    name: str
    invalid_code: str

    @property
    def stem(self) -> str:
        return self.name.removeprefix("ur_").removesuffix("_handle_t")

    @property
    def tag(self) -> str:
        return f"HANDLE_{self.stem.upper()}"


@dataclass(frozen=True)
class Enumerator:
    name: str
    value: int
    result_type: str | None = None  # What a query gives, such as size_t or char[].
    optional: bool = False


@dataclass(frozen=True)
class Enum:
    name: str
    values: list[Enumerator]
    is_flags: bool = False

    @property
    def stem(self) -> str:
        return self.name.removeprefix("ur_").removesuffix("_t")

    @property
    def prefix(self) -> str:
        return f"UR_{self.stem.upper()}_"

    @property
    def is_query(self) -> bool:
        return any(value.result_type for value in self.values)

    @property
    def distinct_values(self) -> list[Enumerator]:
        """Leaves out the later names of a value."""
        first: dict[int, Enumerator] = {}
        for value in self.values:
            first.setdefault(value.value, value)
        return list(first.values())

    @property
    def largest(self) -> Enumerator:
        return max(self.values, key=lambda value: value.value)

    @property
    def set_type(self) -> str:
        """The type that holds several of these flags."""
        return f"ur_{self.stem}s_t"

    @property
    def mask_name(self) -> str:
        return f"UR_{self.stem.upper()}S_MASK"

    @property
    def mask(self) -> int:
        """The bits that are no flag."""
        return 0xFFFFFFFF - sum(value.value for value in self.distinct_values)


@dataclass(frozen=True)
class Struct:
    name: str
    keyword: str  # "struct" or "union"
    fields: list[Variable]


@dataclass(frozen=True)
class Callback:
    name: str
    returns: str
    params: list[Variable]


@dataclass(frozen=True)
class Rule:
    """A condition, in C, under which a call is refused."""

    code: str
    condition: str
    strict: bool = False  # Only the validation layer applies it.
    each: str | None = None  # The condition is tried for every `i` below this count.


@dataclass
class Function:
    name: str
    id: int
    about: str
    params: list[Variable]
    rules: list[Rule]
    only_releases: bool
    works_after_fork: bool
    loader_takes_part: bool
    table: str | None = None  # None for the functions that the loader itself implements.

    @property
    def stem(self) -> str:
        return snake_case(self.name)

    @property
    def exported_name(self) -> str:
        """A later form of a function has a year behind its name, which clients do not see."""
        return re.sub(r"\d{4}$", "", self.name)

    @property
    def is_public(self) -> bool:
        return self.name == self.exported_name

    @property
    def enumerator(self) -> str:
        return f"UR_FUNCTION_{self.stem.upper()}"

    @property
    def pointer_type(self) -> str:
        return f"ur_pfn{self.name.removeprefix('ur')}_t"

    @property
    def member(self) -> str:
        """Its member of its own table, such as pfnCreate."""
        assert self.table
        return "pfn" + self.name.removeprefix("ur" + self.table.removesuffix("Exp"))

    @property
    def slot(self) -> str:
        """Its member of struct api_table, such as Queue.pfnCreate."""
        return f"{self.table}.{self.member}"

    @property
    def query(self) -> Variable | None:
        """The parameter that selects the answer, if the last three parameters receive one."""
        names = [param.name for param in self.params]
        if names[-2:] != ["pPropValue", "pPropSizeRet"] or names[-3] != "propSize":
            return None
        return self.params[-4]


@dataclass(frozen=True)
class Table:
    name: str
    slots: list[Function | None]  # None is reserved, or a function that is not described.

    @property
    def type(self) -> str:
        return f"ur_{snake_case(self.name)}_dditable_t"

    @property
    def getter(self) -> str:
        return f"urGet{self.name}ProcAddrTable"


@dataclass(frozen=True)
class Release:
    """One layout of the dispatch table."""

    names: list[str]  # The releases of oneAPI that have it.
    libsycl: int  # The number in their libsycl's soname.
    tables: list[Table]
    functions: list[str]  # Those of its slots, as they are exported.
    device_queries: dict[str, int]  # Its own values, where they are not the description's.


@dataclass
class Api:
    version: str = ""
    handles: dict[str, Handle] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    strings: dict[str, str] = field(default_factory=dict)
    enums: dict[str, Enum] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    callbacks: dict[str, Callback] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    releases: list[Release] = field(default_factory=list)  # Oldest first.
    tables: list[Table] = field(default_factory=list)  # With the functions of all releases.

    @property
    def public_functions(self) -> list[Function]:
        return [function for function in self.functions.values() if function.is_public]

    @property
    def public_tables(self) -> list[Table]:
        return self.releases[0].tables

    @property
    def public_slot_functions(self) -> list[Function]:
        return [function for table in self.public_tables for function in table.slots if function]

    def forms(self, name: str) -> list[Function]:
        return [function for function in self.functions.values() if function.exported_name == name]

    @cached_property
    def flag_sets(self) -> dict[str, Enum]:
        return {enum.set_type: enum for enum in self.enums.values() if enum.is_flags}

    @property
    def slot_functions(self) -> list[Function]:
        return [function for table in self.tables for function in table.slots if function]

    @property
    def structs_in_dependency_order(self) -> list[Struct]:
        ordered: dict[str, Struct] = {}

        def visit(struct: Struct) -> None:
            for member in struct.fields:
                if member.base_type in self.structs:
                    visit(self.structs[member.base_type])
            ordered.setdefault(struct.name, struct)

        for struct in self.structs.values():
            visit(struct)
        return list(ordered.values())
