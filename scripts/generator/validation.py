"""Works out, from a function's tags, the C statements of the validation layer around its call."""

from __future__ import annotations

from dataclasses import dataclass, field

from checks import handle_inputs
from model import Api, Function, Handle, Variable


@dataclass
class Plan:
    before: list[str] = field(default_factory=list)
    on_failure: list[str] = field(default_factory=list)
    on_success: list[str] = field(default_factory=list)
    takes_memory: bool = False  # So a failure may be for lack of what the layer has quarantined.


def is_counted(api: Api, handle: Handle) -> bool:
    return any(
        param.type == handle.name and "release" in param.tags
        for function in api.functions.values()
        for param in function.params
    )


def plan_inputs(api: Api, function: Function, plan: Plan) -> None:
    releases = []
    for given in handle_inputs(api, function):
        name, count = given.param.name, given.param.count
        plan.before.append(
            f"static const struct parameter {name}_parameter = "
            f'{{"{name}", {given.handle.tag}, UR_RESULT_ERROR_{given.invalid_code}}};'
        )
        arguments = f"&call, &{name}_parameter, {name}"
        plan.before.append(
            f"TRY(handles_use({arguments}, {count}));"
            if count
            else f"TRY(handle_use({arguments}));"
        )
        if "release" in given.param.tags:
            releases.append(f"TRY(handle_release({arguments}));")
            plan.on_failure.append("handle_undo_release(&call);")
        if "retain" in given.param.tags:
            plan.on_success.append(f"handle_retained({name});")
    plan.before += releases


def bounds_check(function: Function, param: Variable) -> str:
    """The checking function follows from the memory's type and the shape of the bounds."""
    parts = param.tags["bounds"].split(", ")
    if param.is_pointer:
        return {2: "usm_check_range", 3: "usm_check_rows"}[len(parts)]
    if len(parts) == 4:
        return "buffer_check_box"
    types = {other.name: other.type for other in function.params}
    return "image_check_box" if types[parts[0]] == "ur_rect_offset_t" else "buffer_check_range"


def plan_memory(function: Function, plan: Plan) -> None:
    for param in function.params:
        name = param.name
        if "bounds" in param.tags:
            check = bounds_check(function, param)
            plan.before.append(f'TRY({check}(&call, "{name}", {name}, {param.tags["bounds"]}));')
        if "alloc" not in param.tags:
            continue
        plan.takes_memory |= param.base_type in ("void", "ur_mem_handle_t")
        if param.type == "void **" and param.tags["alloc"]:
            kind, size = param.tags["alloc"].split(", ")
            made = f"&call, {name}, {size}, UR_USM_TYPE_{kind}"
            if any(other.name == "hQueue" for other in function.params):
                plan.on_success.append(f"TRY(usm_enqueued({made}, hQueue, phEvent));")
            else:
                plan.on_success.append(f"TRY(usm_made({made}, pool == NULL));")


def plan_outputs(api: Api, function: Function, plan: Plan) -> None:
    counts = []
    for param in function.params:
        handle = api.handles.get(param.base_type)
        if not handle or param.is_input:
            continue
        if "root" in param.tags:
            note = "handle_listed"
        elif function.name == "urEnqueueEventsWaitWithBarrierExt":
            note = "event_made_or_signalled"
        elif function.name == "urQueueEndGraphCaptureExp":
            note = "graph_made_or_returned"
        elif function.name == "urQueueGetGraphExp":
            note = "graph_lent_or_returned"
        elif "alloc" in param.tags and is_counted(api, handle):
            note = "handle_made"
        else:
            note = "handle_lent"
        name, start = param.name, f"{note}(&call, {handle.tag}"
        # A query can fail afterwards, and leave nothing behind.
        if "alloc" in param.tags and note != "handle_listed":
            counts.append(f"({name} ? {param.count or 1} : 0)")
        if param.count:
            total = function.params[-1].name
            # Some adapters read the count before they write it, and take 0 for "all".
            plan.before.append("uint32_t listed = 0;")
            plan.before.append(f"{total} = {name} && !{total} ? &listed : {total};")
            plan.on_success.append(
                f"for (uint32_t i = 0; {name} && i < size_min({param.count}, *{total}); i++) "
                f"{{ TRY({start}, {name}[i])); }}"
            )
            continue
        statement = f"TRY({start}, *{name}));"
        plan.on_success.append(
            f"if ({name}) {{ {statement} }}" if "optional" in param.tags else statement
        )
        if "cleared" in param.tags:
            # A failed link may give a program, for its log.
            plan.on_failure.append(statement)
    if counts:
        plan.before.append(f"TRY(handles_reserve(&call, {' + '.join(counts)}));")


def plan_bindless(function: Function, plan: Plan) -> None:
    for param in function.params:
        if param.base_type == "ur_exp_image_mem_native_handle_t":
            kind = "MEMORY"
        elif param.base_type == "ur_exp_image_native_handle_t":
            kind = "UNSAMPLED_IMAGE" if "Unsampled" in function.name else "SAMPLED_IMAGE"
        elif param.base_type == "void" and function.name.endswith("LinearMemoryExp"):
            kind = "MAPPING"
        else:
            continue
        value = param.name if param.is_input else f"*{param.name}"
        key = f"(struct bindless_key){{BINDLESS_{kind}, hContext, hDevice, (uintptr_t){value}}}"
        if "release" in param.tags:
            plan.before.append(f'TRY(bindless_release(&call, "{param.name}", {key}));')
            plan.on_failure.append(f"bindless_undo_release({key});")
        elif "alloc" in param.tags:
            plan.takes_memory = True
            plan.on_success.append(f"bindless_made(&call, {key});")
        elif not param.is_input:
            plan.on_success.append(f"bindless_lent({key});")


def plan_answers(api: Api, function: Function, plan: Plan) -> None:
    if not function.query:
        return
    for value in api.enums[function.query.type].distinct_values:
        result_type = value.result_type or ""
        if handle := api.handles.get(result_type.removesuffix("[]")):
            condition = f"{function.query.name} == {value.name} && pPropValue"
            size = f"sizeof({handle.name})"
            if result_type.endswith("[]"):
                size = "*pPropSizeRet"
                plan.before.append(f"size_t size_{value.value} = 0;")
                plan.before.append(
                    f"if ({condition} && !pPropSizeRet) {{ pPropSizeRet = &size_{value.value}; }}"
                )
            plan.on_success.append(
                f"if ({condition}) {{ TRY(handles_answered(&call, {handle.tag}, pPropValue, "
                f"size_min(propSize, {size}))); }}"
            )


def validation_plan(api: Api, function: Function) -> Plan:
    plan = Plan()
    plan_inputs(api, function, plan)
    plan_memory(function, plan)
    plan_outputs(api, function, plan)
    plan_bindless(function, plan)
    plan_answers(api, function, plan)
    return plan
