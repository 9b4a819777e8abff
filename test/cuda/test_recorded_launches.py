"""Runs program.cpp, built by oneAPI for NVIDIA, and checks what reaches the simulated driver."""

import json
import os
import struct
import unittest
from pathlib import Path
from typing import Any

import oneapi
from support import BUILD, LOADER, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "cuda" / f"program_{oneapi.RELEASE.name}"


def numbers(launch: dict[str, Any], size: int) -> list[int]:
    """The launch's arguments of that many bytes."""
    values = [bytes.fromhex(argument) for argument in launch["arguments"]]
    return [int.from_bytes(value, "little") for value in values if len(value) == size]


class RecordedLaunches(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        record = self.scratch / "launches"
        result = run(
            *(YOKE, "run", "--device", "cuda:1", PROGRAM),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_SIM_LAUNCH_FILE=record,
        )
        self.expect(result, 0)
        launches = [json.loads(line) for line in record.read_text().splitlines()]
        self.assertEqual([launch["device"] for launch in launches], [1] * 4)
        self.plain, self.shifted, self.tiled, self.with_scratch = launches

    def test_an_offset_takes_the_twin(self) -> None:
        self.assertIn("Shifted", self.plain["function"])
        self.assertEqual(self.shifted["function"], self.plain["function"] + "_with_offset")
        for launch in (self.plain, self.shifted):
            self.assertEqual((launch["grid"], launch["block"]), ([4, 3, 1], [8, 2, 1]))
        offset = struct.pack("<3I", 5, 3, 0).hex()
        self.assertEqual(self.shifted["arguments"], [*self.plain["arguments"], offset])

    def test_local_accessors_are_offsets(self) -> None:
        three_bytes, doubles = numbers(self.tiled, 4)
        self.assertEqual(three_bytes, 0)
        self.assertIn(doubles, range(8, 129, 8))
        self.assertEqual(self.tiled["shared_bytes"], doubles + 64 * 8)

    @unittest.skipUnless(
        oneapi.RELEASE.is_compilers,
        "libsycl passes the size only for kernels that its compiler marks",
    )
    def test_scratch_memory_is_shared_memory_and_no_argument(self) -> None:
        self.assertEqual(self.with_scratch["shared_bytes"], 60000)
        self.assertEqual(self.with_scratch["arguments"], self.plain["arguments"])


class Batches(CommandTest):
    def test_a_loop_is_replayed(self) -> None:
        """The driver records a graph's launch once, however often it is run unchanged."""
        counts = []
        for number, (options, setting) in enumerate([([], "off"), ([], ""), (["--batch"], "off")]):
            record = self.scratch / f"launches{number}"
            result = run(
                *(YOKE, "run", "--device", "cuda:0", *options, PROGRAM, "20000"),
                LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
                YOKE_BATCH=setting,
                YOKE_SIM_DELAY_MICROSECONDS="0",
                YOKE_SIM_LAUNCH_FILE=record,
            )
            self.expect(result, 0)
            counts.append(len(record.read_text().splitlines()))
        self.assertEqual(counts[0], 20000)
        self.assertLess(max(counts[1:]), 20000)


class UnderIntelsLoader(CommandTest):
    def test_only_the_adapter_is_added(self) -> None:
        """The way that docs/sycl.md gives."""
        for name in ("cuda", "hip"):
            file = f"libur_adapter_{name}.so.0"
            (self.scratch / file).symlink_to(BUILD / file)
        record = self.scratch / "launches"
        added = {"UR_ADAPTERS_SEARCH_PATH": self.scratch, "LD_DEBUG": "files"}
        result = run(
            PROGRAM,
            **added,
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            ONEAPI_DEVICE_SELECTOR="cuda:1",
            YOKE_SIM_LAUNCH_FILE=record,
        )
        home = "libsycl.so.9" if oneapi.RELEASE.has_loader_in_libsycl else LOADER.name
        self.expect(result, 0, f"calling init: {oneapi.RELEASE.folder}/lib/{home}")
        self.assertNotIn(str(LOADER), result.stderr)
        launches = [json.loads(line) for line in record.read_text().splitlines()]
        self.assertEqual([launch["device"] for launch in launches], [1] * 4)

        listing = run(
            oneapi.client("basics"), "--list", **added, LD_LIBRARY_PATH=os.environ["SIMULATED_HIP"]
        )
        self.expect(listing, 0)
        for name in ("cuda", "hip"):
            self.assertEqual(
                listing.stdout.count(f"device: ext_oneapi_{name}: "), 2, listing.stdout
            )
        self.assertNotIn(str(LOADER), listing.stderr)


oneapi.build(Path(__file__).with_name("program.cpp"), PROGRAM, targets=[oneapi.NVIDIA])
unittest.main()
