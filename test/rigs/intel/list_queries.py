"""Prints as JSON a Level Zero adapter's answer to every platform, device and kernel query.

usage: list_queries.py LOADER QUERIES SPIRV

QUERIES is JSON: the number and type of each query, by enumeration. SPIRV has the kernels.
"""

import ctypes
import json
import sys
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint32, c_void_p
from pathlib import Path

ALL_DEVICES = 2
BY_NEXT_DOMAIN = (0x1088, 32)
PARTITION_PROPERTIES = 26

loader = ctypes.CDLL(sys.argv[1])
queries: dict[str, dict[str, tuple[int, str]]] = json.loads(sys.argv[2])
spirv = Path(sys.argv[3]).read_bytes()
answers: dict[str, dict[str, object]] = {}


def succeed(result: int) -> None:
    if result != 0:
        sys.exit(f"a call gave {result}")


def handles(get: Callable[..., int], *arguments: object) -> list[c_void_p]:
    count = c_uint32()
    if get(*arguments, 0, None, byref(count)) != 0 or count.value == 0:
        return []
    found = (c_void_p * count.value)()
    succeed(get(*arguments, count, found, None))
    return [c_void_p(handle) for handle in found]


def decode(value: bytes, kind: str) -> object:
    if kind == "char[]":
        return value.partition(b"\0")[0].decode()
    if "handle_t" in kind:
        return f"{sum(any(value[i : i + 8]) for i in range(0, len(value), 8))} handles"
    return value.hex() if "[" in kind else int.from_bytes(value, "little")


def ask(subject: str, enumeration: str, get: Callable[..., int], *arguments: object) -> None:
    found = answers.setdefault(subject, {})
    for name, (number, kind) in queries[enumeration].items():
        size = c_size_t()
        result = get(*arguments, number, c_size_t(0), None, byref(size))
        value = ctypes.create_string_buffer(size.value)
        if result == 0 and size.value > 0:
            result = get(*arguments, number, size, value, None)
        found[name] = decode(value.raw, kind) if result == 0 else None


def ask_kernels(device: c_void_p) -> None:
    context, program = c_void_p(), c_void_p()
    succeed(loader.urContextCreate(1, byref(device), None, byref(context)))
    succeed(
        loader.urProgramCreateWithIL(context, spirv, c_size_t(len(spirv)), None, byref(program))
    )
    succeed(loader.urProgramBuildExp(program, 1, byref(device), b""))
    for name in ("plain", "fixed", "spilling"):
        kernel = c_void_p()
        succeed(loader.urKernelCreate(program, name.encode(), byref(kernel)))
        ask(f"kernel {name}", "ur_kernel_info_t", loader.urKernelGetInfo, kernel)
        ask(f"kernel {name}", "ur_kernel_group_info_t", loader.urKernelGetGroupInfo, kernel, device)
        ask(
            f"kernel {name}",
            "ur_kernel_sub_group_info_t",
            loader.urKernelGetSubGroupInfo,
            kernel,
            device,
        )


def tiles_of(device: c_void_p) -> list[c_void_p]:
    way = (c_uint32 * 2)(*BY_NEXT_DOMAIN)
    properties = (c_size_t * 4)(PARTITION_PROPERTIES, 0, ctypes.addressof(way), 1)
    return handles(loader.urDevicePartition, device, properties)


succeed(loader.urLoaderInit(0, None))
(adapter,) = handles(loader.urAdapterGet)
(platform,) = handles(loader.urPlatformGet, adapter)
ask("platform", "ur_platform_info_t", loader.urPlatformGetInfo, platform)
devices = handles(loader.urDeviceGet, platform, ALL_DEVICES)
related = {f"device {index}": device for index, device in enumerate(devices)}
related |= {f"tile {index}": tile for index, tile in enumerate(tiles_of(devices[0]))}
card = c_void_p()
composite_query = queries["ur_device_info_t"]["COMPOSITE_DEVICE"][0]
succeed(loader.urDeviceGetInfo(devices[0], composite_query, c_size_t(8), byref(card), None))
if card.value:
    related["composite"] = card
for subject, device in related.items():
    ask(subject, "ur_device_info_t", loader.urDeviceGetInfo, device)
ask_kernels(devices[0])
print(json.dumps(answers))
