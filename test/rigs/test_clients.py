"""Runs the SYCL programs of test/clients on a rig, on Yoke's adapter."""

import unittest

from oneapi import NEWEST, OLDEST, client
from rig import IS_AMD, MODEL, ON_COPY_ENGINE, RigTest
from support import Result

WORKLOADS = [
    "loop",
    "chained-loop",
    "no-loop",
    "allocate-and-copy",
    "two-kernels",
    "kernel-and-copy",
]


class Clients(RigTest):
    release = OLDEST
    variables: dict[str, str] = {}

    def run_client(self, name: str, *arguments: str) -> Result:
        return self.run_on_yoke(client(name, self.release), *arguments, **self.variables)

    def test_basics(self) -> None:
        self.expect(self.run_client("basics"), 0, "all checks passed")

    def test_graphs(self) -> None:
        self.expect(self.run_client("graphs"), 0, "all checks passed")

    def test_root_group(self) -> None:
        result = self.run_client("root_group")
        self.expect(result, 0, "all checks passed")
        # AMD's code has no barrier of the whole device, and the A770 no cooperative engine.
        has_one_group = IS_AMD or MODEL == "dg2"
        self.assertEqual("ok: 1 groups of 32 " in result.stdout, has_one_group, result.stdout)

    def test_workloads(self) -> None:
        self.expect(self.run_client("workloads", "--quick", *WORKLOADS), 0, *WORKLOADS)

    def test_profiled_commands_follow_each_other(self) -> None:
        result = self.run_client("profiled")
        self.expect(result, 0)
        lines = [line.split() for line in result.stdout.splitlines() if line.startswith("profile ")]
        times = [int(time) for words in lines for time in words[1:3]]
        self.assertEqual(len(lines), 16)
        self.assertGreater(times[0], 0)
        self.assertEqual(times, sorted(times))

    @unittest.skipIf(IS_AMD, "oneAPI cannot compile SYCL's images for AMD")
    @unittest.skipIf(MODEL.startswith("pvc"), "this GPU has no sampler")
    def test_images(self) -> None:
        self.expect(self.run_client("images"), 0, "all checks passed")

    @unittest.skipIf(IS_AMD, "the program is built for SPIR-V alone")
    def test_bindless_copies(self) -> None:
        self.expect(self.run_client("bindless_copies"), 0, "all checks passed")


class NewestClients(Clients):
    release = NEWEST
    variables = {} if IS_AMD else ON_COPY_ENGINE

    def test_additions(self) -> None:
        self.expect(self.run_client("additions"), 0, "all checks passed")

    def test_additions_whose_data_the_rig_moves(self) -> None:
        self.expect(self.run_client("additions", "--no-kernels"), 0, "all checks passed")


if not IS_AMD:

    class ClientsWhoseCopiesMoveData(Clients):
        variables = ON_COPY_ENGINE


if MODEL == "pvc_2tile":

    class ClientsOnBothTiles(Clients):
        variables = {"ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}


unittest.main()
