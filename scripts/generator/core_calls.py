"""How an entry point calls core.

The parameters that only order a command are gathered in a struct, which comes first.
"""

from __future__ import annotations

from dataclasses import dataclass

from model import Api, Function, Variable

WAITS = {"numEventsInWaitList": "wait_count", "phEventWaitList": "waits", "phEvent": "event"}
ORDER_MEMBERS = WAITS | {f"blocking{what}": "blocking" for what in ("", "Read", "Write", "Map")}
APPEND_MEMBERS = WAITS | {
    "hCommandBuffer": "buffer",
    "numSyncPointsInWaitList": "sync_count",
    "pSyncPointWaitList": "syncs",
    "pSyncPoint": "sync_point",
    "phCommand": "command",
}
# The functions whose command is not named after them.
COMMAND_NAMES = {
    "image_copy": "mem_image_copy",
    "image_copy_exp_2026": "mem_image_copy",
    "signal_external_semaphore": "external_semaphore_signal_exp",
    "wait_external_semaphore": "external_semaphore_wait_exp",
    "events_wait_with_barrier_ext": "events_wait_with_barrier",
    "kernel_launch_2026": "kernel_launch",
    "kernel_launch_with_args": "kernel_launch",
    "native_command": "enqueue_native_exp",
}


@dataclass(frozen=True)
class CoreCall:
    struct: str | None  # "target", "append", or None for a function that gathers nothing.
    members: dict[str, str]  # Of the target's order, or of the append, with their values.
    params: list[Variable]  # Those that are passed as they are.


def command_type(api: Api, action: str) -> str:
    known = {value.name for value in api.enums["ur_command_t"].values}
    names = (COMMAND_NAMES.get(action, action), f"{action}_exp", f"enqueue_{action}_exp")
    for name in names:
        if (enumerator := f"UR_COMMAND_{name.upper()}") in known:
            return enumerator
    raise SystemExit(f"ur_command_t has no value for {action}")


def core_call(api: Api, function: Function) -> CoreCall:
    if function.name.startswith("urEnqueue"):
        struct, prefix, gathered, params = "target", "enqueue_", ORDER_MEMBERS, function.params[1:]
    elif function.name.startswith("urBindlessImages") and function.params[0].name == "hQueue":
        struct, prefix, gathered = "target", "bindless_images_", ORDER_MEMBERS
        params = function.params[1:]
    elif function.name.startswith("urCommandBufferAppend"):
        struct, prefix, gathered = "append", "command_buffer_append_", APPEND_MEMBERS
        params = function.params
    else:
        return CoreCall(None, {}, function.params[:-3] if function.query else function.params)
    action = function.stem.removeprefix(prefix).removesuffix("_exp")
    members = {gathered[param.name]: param.name for param in params if param.name in gathered}
    return CoreCall(
        struct,
        {"type": command_type(api, action)} | members,
        [param for param in params if param.name not in gathered],
    )
