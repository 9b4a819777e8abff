"""Works out the stateless checks of a function, from its parameters and its listed rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from model import Api, Function, Handle, Rule, Variable

INTEGER_TYPES = {"size_t", "uint32_t", "uint64_t"}
ACCESS_PATH = re.compile(r"[A-Za-z]\w*(?:(?:->|\.|\[i\]\.)\w+)*")
WAIT_LIST_CODES = {
    "phEventWaitList": "INVALID_EVENT_WAIT_LIST",
    "pSyncPointWaitList": "INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP",
}
# A count beyond this is garbage, and is refused before the list is read.
WAIT_LIST_LIMIT = 1 << 24
QUERY_RULES = [
    Rule("INVALID_SIZE", "propSize == 0 && pPropValue != NULL"),
    Rule("INVALID_NULL_POINTER", "propSize != 0 && pPropValue == NULL"),
    Rule("INVALID_NULL_POINTER", "pPropValue == NULL && pPropSizeRet == NULL"),
]


@dataclass(frozen=True)
class Check:
    code: str
    condition: str
    message: str  # A printf format.
    values: tuple[str, ...] = ()  # Its arguments.
    each: str | None = None


@dataclass(frozen=True)
class HandleInput:
    """A handle, or an array of them, that a function is given."""

    param: Variable
    handle: Handle
    invalid_code: str


def handle_inputs(api: Api, function: Function) -> Iterator[HandleInput]:
    for param in function.params:
        if param.is_input and (handle := api.handles.get(param.base_type)):
            code = WAIT_LIST_CODES[param.name] if param.is_wait_list else handle.invalid_code
            yield HandleInput(param, handle, code)


def null_checks(api: Api, function: Function) -> Iterator[Check]:
    required = [param for param in function.params if "optional" not in param.tags]
    for param in required:
        if param.type in api.handles:
            yield Check("INVALID_NULL_HANDLE", f"{param.name} == NULL", f"{param.name} is null")
    for param in required:
        if param.is_pointer or param.type in api.callbacks:
            condition = f"{param.name} == NULL"
            if "lenient" in param.tags:
                condition += f" && (strict || !({param.tags['lenient']}))"
            yield Check("INVALID_NULL_POINTER", condition, f"{param.name} is null")


def range_check(api: Api, type_name: str, path: str, guard: str = "") -> Iterator[Check]:
    if flags := api.flag_sets.get(type_name):
        unknown = f"{path} & {flags.mask_name}"
        message = f"{path} has the bits %#x, which are no {flags.name}"
        yield Check("INVALID_ENUMERATION", f"{guard}({unknown}) != 0", message, (unknown,))
    elif enum := api.enums.get(type_name):
        value = f"(uint32_t){path}"
        condition = f"{guard}{value} > {enum.largest.name}"
        if enum.is_query:
            condition += f" && !is_extension_value({value})"
        message = f"{path} is %#x, which is no {enum.name}"
        yield Check("INVALID_ENUMERATION", condition, message, (value,))


def range_checks(api: Api, function: Function) -> Iterator[Check]:
    for param in function.params:
        yield from range_check(api, param.type, param.name)
    for param in function.params:
        struct = api.structs.get(param.base_type)
        if not (struct and param.is_pointer and param.is_input) or param.count:
            continue
        guard = f"{param.name} != NULL && " if "optional" in param.tags else ""
        for member in struct.fields:
            # libsycl leaves stype 0 in some structs.
            if member.name != "stype" and "any_value" not in member.tags:
                yield from range_check(api, member.type, f"{param.name}->{member.name}", guard)


def wait_list_checks(function: Function) -> Iterator[Check]:
    for param in function.params:
        if param.is_wait_list:
            yield Check(
                WAIT_LIST_CODES[param.name],
                f"({param.name} == NULL) != ({param.count} == 0)",
                f"{param.name} is %s, but {param.count} is %u",
                (f'{param.name} ? "not null" : "null"', f"{param.count}"),
            )
        if param.name in WAIT_LIST_CODES and param.count:
            yield Check(
                WAIT_LIST_CODES[param.name],
                f"{param.count} > {WAIT_LIST_LIMIT}",
                f"{param.count} is %u; the limit is {WAIT_LIST_LIMIT}",
                (param.count,),
            )


def element_checks(api: Api, function: Function) -> Iterator[Check]:
    for given in handle_inputs(api, function):
        param = given.param
        if param.count:
            code = given.invalid_code if param.is_wait_list else "INVALID_NULL_HANDLE"
            may_be_absent = "optional" in param.tags and not param.is_wait_list
            guard = f"{param.name} != NULL && " if may_be_absent else ""
            condition = f"{guard}{param.name}[i] == NULL"
            yield Check(code, condition, f"{param.name}[%u] is null", ("i",), param.count)


def type_at(api: Api, function: Function, path: str) -> str | None:
    """The type of an expression such as pProperties->flags."""
    scope = function.params
    found = None
    for name in re.split(r"->|\.", path.replace("[i]", "")):
        found = next((variable for variable in scope if variable.name == name), None)
        if not found:
            return None
        scope = api.structs[found.base_type].fields if found.base_type in api.structs else []
    return found.type if found else None


def rule_check(api: Api, function: Function, rule: Rule) -> Check:
    """The message quotes the condition, with the value of each number in it."""
    shown = {"i": "%llu"} if rule.each else {}
    for path in ACCESS_PATH.findall(rule.condition):
        type_name = type_at(api, function, path)
        if type_name in INTEGER_TYPES or type_name in api.enums:
            shown[path] = "%llu"
        elif type_name in api.flag_sets:
            shown[path] = "%#llx"
    message = "invalid arguments: " + rule.condition.replace("%", "%%")
    if shown:
        message += " (" + ", ".join(f"{path} is {form}" for path, form in shown.items()) + ")"
    return Check(
        rule.code,
        f"strict && ({rule.condition})" if rule.strict else rule.condition,
        message,
        tuple(f"(unsigned long long){path}" for path in shown),
        rule.each,
    )


def checks_of(api: Api, function: Function) -> list[Check]:
    """In order: each check may rely on those before it."""
    is_exact = any("exact" in param.tags for param in function.params)
    rules = function.rules + (QUERY_RULES if is_exact else [])
    return [
        *null_checks(api, function),
        *range_checks(api, function),
        *wait_list_checks(function),
        *(rule_check(api, function, rule) for rule in rules),
        *element_checks(api, function),
    ]


def unchecked(function: Function, checks: list[Check]) -> list[str]:
    """The parameters of the checking function that none of its checks reads."""
    used = set(re.findall(r"\w+", " ".join(f"{check.condition} {check.each}" for check in checks)))
    names = ["strict", *(param.name for param in function.params)]
    return [name for name in names if name not in used]
