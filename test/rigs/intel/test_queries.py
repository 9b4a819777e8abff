"""Compares every platform, device and kernel query with Intel's adapter on the same rig.

docs/level-zero.md gives the reason for each difference that is allowed here.
"""

import json
import re
import struct
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from oneapi import ONEAPI
from rig import ADAPTER, MODEL, RigTest, loaded_adapters, run_on_rig
from support import LOADER, SOURCE, run

HERE = Path(__file__).resolve().parent
Answers = dict[str, dict[str, Any]]


def words(text: str) -> set[str]:
    return set(text.split())


def sizes(text: str) -> tuple[int, ...]:
    return struct.unpack("<3Q", bytes.fromhex(text))


def is_zero(yoke: int, _: object) -> bool:
    return yoke == 0


def has_more_flags(yoke: int, intel: int) -> bool:
    return yoke & intel == intel


def is_usable_part(yoke: int, intel: int | None) -> bool:
    return intel is None or 0.9 * intel < yoke < intel


# The queries that may differ, and what must still hold between the answers. None is a refusal.
DIFFERENCES: dict[str, Callable[[Any, Any], bool]] = {
    # Features that Yoke does not have.
    r"device MIPMAP_\w+": is_zero,
    "device LOW_POWER_EVENTS_SUPPORT_EXP": is_zero,
    # Features that Intel's adapter does not claim.
    r"device (QUEUE(_ON_HOST)?_PROPERTIES|COMMAND_BUFFER_\w+|ENQUEUE_NATIVE_\w+)": has_more_flags,
    r"device (IMAGE_SRGB|BINDLESS_SAMPLE_[12]D_USM_SUPPORT_EXP)": lambda yoke, _: yoke == 1,
    "device (IMAGE_PITCH_ALIGN|MAX_IMAGE_LINEAR_PITCH)_EXP": lambda _, intel: intel is None,
    # Intel's adapter claims these also for a GPU without images.
    r"device (IMAGE_ARRAY|BINDLESS_SAMPLED_IMAGE_FETCH_\w+)_SUPPORT_EXP": lambda yoke, _: (
        MODEL.startswith("pvc") and yoke == 0
    ),
    # The same thing in other words.
    "platform NAME": lambda yoke, _: "Intel" in yoke and "Level-Zero" in yoke,
    "platform EXTENSIONS": lambda yoke, _: all(name.startswith("ZE") for name in words(yoke)),
    "device (EXTENSIONS|IL_VERSION)": lambda yoke, intel: words(yoke) >= words(intel),
    "device ATOMIC_64": lambda yoke, intel: bool(yoke) == bool(intel),
    "device REFERENCE_COUNT": lambda yoke, _: yoke == 1,
    "kernel ATTRIBUTES": lambda yoke, intel: (
        words(yoke) == {word for word in words(intel) if "walk_order" not in word}
    ),
    # Yoke gives what the driver says, or refuses where it says nothing.
    "device CURRENT_CLOCK_THROTTLE_REASONS": lambda yoke, _: yoke is None,
    "device (GLOBAL_MEM_SIZE|GLOBAL_MEM_FREE|MAX_MEM_ALLOC_SIZE)": is_usable_part,
    "device (MEMORY_CLOCK_RATE|MEMORY_BUS_WIDTH|MAX_MEMORY_BANDWIDTH)": lambda yoke, intel: (
        (yoke, intel) == (None, 0)
    ),
    "device (MAX_CONSTANT_BUFFER_SIZE|MAX_CONSTANT_ARGS|MEM_BASE_ADDR_ALIGN)": lambda yoke, intel: (
        yoke > intel
    ),
    "device EXECUTION_CAPABILITIES": lambda yoke, _: yoke == 1,
    "device PARTITION_AFFINITY_DOMAIN": is_zero,
    "device COMPOSITE_DEVICE": lambda yoke, _: yoke == "0 handles",
    "kernel NUM_REGS": lambda yoke, _: yoke in (128, 256),
    "kernel GLOBAL_WORK_SIZE": lambda yoke, intel: (
        [size % 2**32 for size in sizes(yoke)] == list(sizes(intel))
    ),
    "kernel PREFERRED_WORK_GROUP_SIZE_MULTIPLE": lambda yoke, intel: yoke % intel == 0,
}


def query_numbers() -> str:
    """Of the queries that the release of Intel's adapter has."""
    known = set(re.findall(r"\w+", (ONEAPI / "include" / "ur_api.h").read_text()))
    enumerations = {}
    for topic in ("platform", "device", "kernel"):
        description = yaml.safe_load((SOURCE / "scripts" / "api" / f"{topic}.yaml").read_text())
        enumerations |= {
            name: {
                query: entry[:2]
                for query, entry in entries.items()
                if name[:-1].upper() + query in known
            }
            for name, entries in description["enums"].items()
            if name.endswith("_info_t")
        }
    return json.dumps(enumerations)


class Queries(RigTest):
    def setUp(self) -> None:
        super().setUp()
        bitcode, self.spirv = self.scratch / "queries.bc", self.scratch / "queries.spv"
        tools = ONEAPI / "bin" / "compiler"
        options = ["-cl-std=CL1.2", "-target", "spir64", "-O0", "-emit-llvm", "-c"]
        self.expect(run(tools / "clang", *options, HERE / "queries.cl", "-o", bitcode), 0)
        self.expect(run(tools / "llvm-spirv", bitcode, "-o", self.spirv), 0)

    def answers(self, loader: Path, **variables: str | Path) -> tuple[Answers, set[Path]]:
        command = [sys.executable, HERE / "list_queries.py", loader, query_numbers(), self.spirv]
        result = run_on_rig(*command, ONEAPI_DEVICE_SELECTOR="level_zero:*", **variables)
        self.expect(result, 0)
        return json.loads(result.stdout), loaded_adapters(result)

    def compare(self, **variables: str) -> Answers:
        intel, _ = self.answers(ONEAPI / "lib" / LOADER.name, **variables)
        yoke, files = self.answers(
            LOADER, UR_ADAPTERS_FORCE_LOAD=ADAPTER, UR_LOG_LOADER="info", **variables
        )
        self.assertEqual(files, {ADAPTER})
        self.assertIn("Unified Runtime", intel["platform"]["NAME"])
        self.assertEqual(list(yoke), list(intel))
        unexplained = []
        for subject, theirs in intel.items():
            for query, expected in theirs.items():
                ours = yoke[subject][query]
                kind = "device" if subject.split()[0] in ("tile", "composite") else subject
                name = f"{kind.split()[0]} {query}"
                if ours != expected and not any(
                    re.fullmatch(pattern, name) and holds(ours, expected)
                    for pattern, holds in DIFFERENCES.items()
                ):
                    unexplained.append(f"{subject} {query}: Yoke {ours!r}, Intel {expected!r}")
        self.assertFalse(unexplained, "\n" + "\n".join(unexplained))
        return yoke

    def test_answers_agree(self) -> None:
        answers = self.compare()
        self.assertNotEqual(answers["kernel spilling"]["SPILL_MEM_SIZE"], "00000000")

    def test_relaxed_limits_agree(self) -> None:
        device = self.compare(UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS="1")["device 0"]
        self.assertEqual(device["MAX_MEM_ALLOC_SIZE"], device["GLOBAL_MEM_SIZE"])

    @unittest.skipUnless(MODEL == "pvc_2tile", "the card has one tile")
    def test_hierarchies_agree(self) -> None:
        self.assertIn("tile 1", self.compare(ZE_FLAT_DEVICE_HIERARCHY="COMPOSITE"))
        combined = self.compare(ZE_FLAT_DEVICE_HIERARCHY="COMBINED")
        self.assertEqual(combined["composite"]["COMPONENT_DEVICES"], "2 handles")


if __name__ == "__main__":
    unittest.main()
