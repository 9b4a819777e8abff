"""Runs root_group.cpp, a SYCL program built by oneAPI, under `yoke run`."""

import json
import os
import re
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from client_test import ClientTest
from oneapi import HERE, NVIDIA, RELEASE, build, client
from optional_dependency import require_folder
from ptx_machine import Item, Launch, Triple
from support import YOKE, run

PROGRAM = client("root_group")
ROUNDS = 8

# Whole groups run ahead of others, or each group's first item ahead of the rest.
ORDERS: list[Callable[[Item], tuple[int, int]]] = [
    lambda item: (item.group, item.index),
    lambda item: (-item.group, -item.index),
    lambda item: (item.index > 0, item.group),
    lambda item: (item.index > 0, -item.group),
]


class RootGroup(ClientTest):
    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")

    def load(self, program: Path) -> tuple[str, dict[str, Any]]:
        """The PTX and the first launch that reach the simulated driver, which runs neither."""
        launches = self.scratch / f"{program.name}.json"
        ptx = self.scratch / f"{program.name}.ptx"
        run(
            *(YOKE, "run", "--device", "cuda:0", program),
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_SIM_MULTIPROCESSORS="1",
            YOKE_SIM_BLOCKS_PER_MULTIPROCESSOR="3",
            YOKE_SIM_LAUNCH_FILE=launches,
            YOKE_SIM_PTX_FILE=ptx,
        )
        first = json.loads(launches.read_text().splitlines()[0])
        self.assertTrue(first["cooperative"])
        self.assertEqual((first["grid"], first["block"]), ([3, 1, 1], [32, 1, 1]))
        assembler = require_folder("YOKE_TEST_CUDA", "the tools of CUDA 12") / "bin" / "ptxas"
        self.expect(run(assembler, "-O0", "-arch=sm_90", ptx, "-o", self.scratch / "cubin"), 0)
        self.assertNotIn("atom.add.release", ptx.read_text())
        return ptx.read_text(), first

    @unittest.skipUnless(RELEASE.has_gpu_programs, "not built for NVIDIA")
    def test_the_barrier_holds_in_any_order(self) -> None:
        ptx, first = self.load(PROGRAM)
        arguments = [int.from_bytes(bytes.fromhex(text), "little") for text in first["arguments"]]
        values, step, count = max(arguments), 33, 96
        wanted = [(i + ROUNDS * step) % count + ROUNDS for i in range(count)]
        shapes: list[tuple[int, Triple, Triple]] = [
            (1, (3, 1, 1), (32, 1, 1)),
            (2, (1, 3, 1), (8, 4, 1)),
            (3, (1, 1, 3), (4, 4, 2)),
        ]
        for dimensions, grid, block in shapes:
            name = first["function"].replace("ILi1E", f"ILi{dimensions}E")
            for number, order in enumerate(ORDERS):
                with self.subTest(dimensions=dimensions, order=number):
                    launch = Launch(ptx, name, grid, block, arguments)
                    launch.run(order)
                    self.assertEqual([launch.memory[values + 4 * i] for i in range(count)], wanted)

        # The kernel of one dimension does not look at y, but its barrier must.
        launch = Launch(ptx, first["function"], (1, 3, 1), (32, 1, 1), arguments)
        launch.run(ORDERS[0])
        self.assertEqual(launch.atomics, 3 * 2 * ROUNDS)

    @unittest.skipUnless(RELEASE.is_compilers, "the compiler is the same for every release")
    def test_a_debug_build_is_repaired(self) -> None:
        program = PROGRAM.with_name("root_group_debug")
        build(HERE / "root_group.cpp", program, "-O0", "-g", targets=[NVIDIA])
        ptx, _ = self.load(program)
        starts = re.findall(r"\.func \w*group_barrierILi\dE[^;{]*\{(.*?)ret;", ptx, re.DOTALL)
        self.assertGreaterEqual(len(starts), 3)
        for start in starts:
            self.assertIn("%envreg1", start)


unittest.main()
