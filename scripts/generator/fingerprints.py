"""Numbers that tell one set of functions from another."""

from __future__ import annotations

import zlib

from model import Api, Release


def hash_of(name: str) -> int:
    """As hash_bytes in util/hash.h."""
    value = 0xCBF29CE484222325
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def functions_hash(api: Api, release: Release) -> int:
    """Of what the release's loader exports, without its getters and printers."""
    own = [function.name for function in api.functions.values() if not function.table]
    return sum(map(hash_of, release.functions + own)) % 2**64


def table_version(api: Api) -> int:
    slots = [(each.slot, [param.type for param in each.params]) for each in api.slot_functions]
    return 0x70000000 | zlib.crc32(repr(slots).encode()) >> 4
