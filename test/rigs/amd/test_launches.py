"""Checks the dispatch packets that AMD's real runtime makes of a SYCL program's launches."""

import json
import struct
import unittest
from pathlib import Path

from oneapi import AMD, build
from rig import RigTest
from support import BUILD

PROGRAM = BUILD / "test" / "rigs" / "amd" / "launches"
LAYER_SIZE = 8


class Launches(RigTest):
    def record(self, case: str, *expected: str, **variables: str) -> tuple[int, list[dict]]:
        """The address of the program's memory, and its launches in the order that they ran."""
        file = self.scratch / "launches"
        result = self.run_on_yoke(PROGRAM, case, YOKE_RIG_LAUNCH_FILE=file, **variables)
        self.expect(result, 0, *expected)
        return int(result.stdout, 16), [json.loads(line) for line in file.read_text().splitlines()]

    def check_locals_and_offset(self, case: str, count: int) -> None:
        address, launches = self.record(case)
        self.assertEqual(len(launches), count)
        for launch in launches:
            self.assertRegex(launch["kernel"], "with_locals_with_offset$")
            self.assertEqual(launch["global"], [64, 4, 1])
            self.assertEqual(launch["group"], [16, 2, 1])
            # Each local accessor is an offset, padding, and three more words.
            first, second, pointer, *offset = struct.unpack_from(
                "<I28xI28xQ3I", bytes.fromhex(launch["arguments"])
            )
            self.assertEqual((pointer, offset), (address, [0x77, 5, 0]))
            self.assertTrue(first + 3 <= second and second % 8 == 0, (first, second))
            self.assertEqual(launch["local_bytes"], second + 32 * 8)

    def test_a_launch_has_its_locals_and_offset(self) -> None:
        self.check_locals_and_offset("plain", 1)

    def test_so_has_each_run_of_a_graph(self) -> None:
        self.check_locals_and_offset("graph", 4)

    def test_crossing_branches_run_in_order(self) -> None:
        address, launches = self.record("layers")
        arguments = [struct.unpack_from("<Qq", bytes.fromhex(one["arguments"])) for one in launches]
        self.assertEqual({pointer for pointer, _ in arguments}, {address})
        layers = [
            sorted(number for _, number in arguments[start : start + LAYER_SIZE])
            for start in range(0, len(arguments), LAYER_SIZE)
        ]
        run = [list(range(LAYER_SIZE)), list(range(LAYER_SIZE, 2 * LAYER_SIZE))]
        self.assertEqual(layers, 2 * run)

    def test_a_batched_loop_dispatches_what_a_plain_one_does(self) -> None:
        address, launches = self.record(
            "loop", "7 consecutive commands are replayed", YOKE_BATCH="on", UR_LOG_HIP="info"
        )
        arguments = [struct.unpack_from("<Qq", bytes.fromhex(one["arguments"])) for one in launches]
        self.assertEqual(arguments, 100 * [(address, number) for number in range(5)])


build(
    Path(__file__).with_name("launches.cpp"),
    PROGRAM,
    "-Wno-deprecated-declarations",
    targets=[AMD],
)
unittest.main()
