"""Usage: seeds.py FOLDER

Writes a small valid input of each format into FOLDER/TARGET, for fuzzers and tests to start from.
"""

import sys
import zlib
from pathlib import Path
from struct import pack

PTX = b""".version 7.0
.target sm_70
.visible .entry k(.param .u64 a, .param .align 4 .b8 b[12])
{ ret; }
"""

ROOT_BARRIER = b""".func f() { mov.u32 %n, %nctaid.x; cvt.u64.u32 %w, %n; mul.lo.u64 %c, %w, %w;
setp.ne.b64 %p, %c, 1; @!%p bra A; mov.u32 %e, %envreg1; @%q bra B;
atom.add.release.gpu.u32 %o,[%a],1; C: ld.acquire.gpu.u32 %v,[%a]; .loc 1 2 3
rem.u32 %m, %v, %n; setp.ne.b32 %s, %m, 0; @%s bra C; B: barrier.sync 0; ret; A: bar.sync 0; }
.func g() { /* } */ mov.u32 %e, %envreg1; trap; }
.func _ZN4sycl3_V113group_barrierILi3ext6oneapi12experimental10root_groupI() { ret; }
.entry k() .pragma "}"; .reqntid 1, 2 { call g; p: .callprototype _(); }
"""


def fnv(data: bytes) -> int:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def elf(name: bytes, kind: int, contents: bytes) -> bytes:
    """One segment, and one section besides the null one and the names."""
    names = b"\0" + name + b"\0"
    contents_at = 64 + 56
    names_at = contents_at + len(contents)
    sections_at = names_at + len(names)
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")
    header += pack("<HHIQQQI6H", 2, 190, 1, 0, 64, sections_at, 0, 64, 56, 1, 64, 3, 2)
    segment = pack("<II6Q", 1, 5, contents_at, 0, 0, len(contents), len(contents), 4)
    sections = bytes(64)
    sections += pack("<II4QIIQQ", 1, kind, 0, 0, contents_at, len(contents), 0, 0, 4, 0)
    sections += pack("<II4QIIQQ", 0, 3, 0, 0, names_at, len(names), 0, 0, 1, 0)
    return header + segment + contents + names + sections


def msgpack(value: object) -> bytes:
    if isinstance(value, dict):
        pairs = b"".join(msgpack(key) + msgpack(item) for key, item in value.items())
        return bytes([0x80 + len(value)]) + pairs
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(msgpack, value))
    if isinstance(value, str):
        return bytes([0xA0 + len(value)]) + value.encode()
    return pack(">BH", 0xCD, value)


def compressed_fatbin(flags: int, packed: bytes, size: int) -> bytes:
    member = pack("<HHIQI8xI8xQ8xQ", 1, 1, 64, len(packed), len(packed), 90, flags, size) + packed
    return pack("<IHHQ", 0xBA55ED50, 1, 16, len(member)) + member


def gpu_images() -> dict[str, bytes]:
    attributes = pack("<BBH", 3, 0x19, 8) + pack("<BBHIHHI", 4, 0x17, 12, 0, 0, 0, 8 << 18)
    cubin = elf(b".nv.info.k", 0x70000000, attributes)
    member = pack("<HHIQI4x", 2, 1, 24, len(cubin), 0) + cubin
    parameters = [{".size": 8, ".value_kind": kind} for kind in ("by_value", "hidden_none")]
    note = msgpack({"amdhsa.kernels": [{".name": "j"}, {".args": parameters, ".name": "k"}]})
    code = elf(b".note", 7, pack("<3I8s", 7, len(note), 32, b"AMDGPU") + note)
    target = b"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
    entry = pack("<4Q", 1, 56 + len(target), len(code), len(target)) + target
    bundle = b"__CLANG_OFFLOAD_BUNDLE__" + entry + code
    deflated = zlib.compress(bundle)
    # The text as it is, 20 bytes again from 4 back, and a last byte.
    lz4 = bytes([0xFF, len(PTX) - 15]) + PTX + pack("<HBB", 4, 1, 0x10) + b"\0"
    zstd = b"\x28\xb5\x2f\xfd\x20" + bytes([len(PTX)]) + pack("<HB", len(PTX) << 3 | 1, 0) + PTX
    return {
        "ptx": PTX,
        "root_barrier": ROOT_BARRIER,
        "lz4_fatbin": compressed_fatbin(0x2000, lz4, len(PTX) + 21),
        "zstd_fatbin": compressed_fatbin(0x8000, zstd, len(PTX)),
        "linked": cubin + b"k;" + pack("<Q", 2) + b"YokeRoot",
        "cubin": cubin,
        "fatbin": pack("<IHHQ", 0xBA55ED50, 1, 16, len(member)) + member,
        "note": note,
        "code_object": code,
        "bundle": bundle,
        "compressed_bundle": pack("<4sHHII8x", b"CCOB", 2, 0, 24 + len(deflated), len(bundle))
        + deflated,
    }


def other_images() -> dict[str, bytes]:
    # A memory model, an entry point, specialization constant 1, and an empty function.
    instructions = [(14, 2, 2), (15, 6, 9, 107), (71, 4, 1, 1), (21, 3, 32, 0), (50, 3, 4, 7)]
    instructions += [(54, 2, 9, 0, 5), (56,)]
    words = [0x07230203, 0x10000, 0, 10, 0]
    for operation, *operands in instructions:
        words += [(len(operands) + 1) << 16 | operation, *operands]
    pocl = pack("<8s12xI8xI", b"poclbin", 1, 1).ljust(77, b"\0") + pack("<Q4xQ4x", 4, 12)
    return {
        "spirv": pack(f"<{len(words)}I", *words),
        "elf": elf(b".text", 1, b"code"),
        "pocl": pocl,
        "ptx": PTX,
        "sealed": pack("<8s3Q", b"YokeCL1", 0, 4, fnv(b"code")) + b"code",
        "host": pack("<8s4Q", b"YOKECPU", 1, 0, 4, fnv(b"code")) + b"code",
    }


def program() -> dict[str, bytes]:
    uint32, uint64, byte_array = 0, 1, 2
    entries = [
        (b"k@reqd_work_group_size", byte_array, pack("<Q3I", 96, 8, 4, 2)),
        (b"k@max_work_group_size", byte_array, pack("<QI", 32, 64)),
        (b"k@max_linear_work_group_size", uint64, pack("<Q", 256)),
        (b"k@reqd_sub_group_size", uint32, pack("<I", 32)),
        (b"v@global_id_mapping", byte_array, pack("<Q", 24) + b"_Zv"),
    ]
    return {
        "metadata": b"".join(n + bytes([0, kind, len(v)]) + v for n, kind, v in entries),
        "options": b"-D A='x y' -I\"a b\" -UB\\ C\n# include <x>\n",
        "kernel": b"#define W long long\ntypedef unsigned char *p; enum { a = (1), b };\n"
        b"YOKE_KERNEL(k, (p, half), (YOKE_LOCAL_ARGUMENT(int), c)) { typedef int yoke_array_d;"
        b" do if (sizeof(d)) break; else x: { 1ULL; } while ('}'); /* \\\n */ }",
        "log": b'<kernel>:4:1: error\n#line 7 "a.c"\nx\ny\n',
        "marked": b"\xef\xbb\xbfint x;\0",
    }


def sycl_images() -> dict[str, bytes]:
    """In the order in which sycl_images.c takes its choices."""

    def one_property(kind: int, value: bytes) -> bytes:
        return bytes([kind, 1, 0, 2, len(value)]) + value + b"\0"

    values = [pack("<Q3I", 96, 1, 0, 4), pack("<QI", 32, 7), pack("<QB", 2, 2)]
    sets = [one_property(kind, value) for kind, value in enumerate(values)]
    kernel = b"\0\0\4code\4" + b"".join(sets) + one_property(4, b"")
    library = b"\4\0\4code\1" + one_property(3, b"")
    return {"linked": b"\0\0\2" + kernel + library, "beside": b"\1\1\2" + kernel + library}


SEEDS = {
    "settings": {
        "selector": b"opencl:cpu,1;!cuda:0.1.*;level_zero;*:gpu;hip:*;native_cpu:fpga",
        "size": b"1.5 GiB",
        "switch": b"true",
        "log": b"level:warning;flush:debug;fileline:on;output:stdout;output:file,a.log",
        "timeline": b"timeline:%p.json",
        "calls": b"calls",
    },
    "program": program(),
    "gpu_images": gpu_images(),
    "other_images": other_images(),
    "sycl_images": sycl_images(),
    "cache": {"entry": pack("<4sI3Q", b"YOKE", 1, 3, 5, fnv(b"value")) + b"keyvalue"},
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in seeds.items():
        (folder / name).write_bytes(contents)
