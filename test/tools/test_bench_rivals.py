"""What `yoke bench` compares Yoke with: the raw CUDA driver, and another Unified Runtime.

NVIDIA's real compiler builds the CUDA kernels. The simulated driver checks their launches and does
not run them, so there every result that needs a kernel must be reported as wrong.
"""

import json
import unittest
from pathlib import Path
from typing import Any

from optional_dependency import require_folder
from support import BUILD, YOKE, CommandTest, run

CUDA = require_folder("YOKE_TEST_CUDA", "NVRTC")
ONEAPI = require_folder("YOKE_TEST_ONEAPI", "oneAPI 2025.3")
SIMULATED = {
    "LD_LIBRARY_PATH": f"{BUILD}/test/drivers/cuda:{CUDA}/lib",
    "YOKE_SIM_DELAY_MICROSECONDS": "0",
}
OVERHEAD = (YOKE, "bench", "overhead", "--rounds", "1", "--bulk", "1", "--json")


def rows_of(report: str) -> dict[tuple[str, str], Any]:
    return {(row["operation"], row["by"]): row for row in json.loads(report)["results"]}


class RawDriver(CommandTest):
    def overhead(self, *options: str | Path) -> Any:
        return run(*OVERHEAD, "--device", "cuda:1", *options, **SIMULATED)

    def test_copies_and_fills_are_ratios_to_the_driver(self) -> None:
        for options in (["--filter", "copy 64 B"], ["--filter", "fill with 4", "--one-process"]):
            result = self.overhead(*options)
            self.expect(result, 0)
            rows = rows_of(result.stdout)
            self.assertEqual({by for _, by in rows}, {"driver", "yoke"})
            for (operation, _), row in rows.items():
                ratio = row["microseconds"] / rows[operation, "driver"]["microseconds"]
                self.assertAlmostEqual(row["ratio"], ratio, delta=0.002 + ratio / 100)

    def test_kernels_that_did_nothing_get_no_figure(self) -> None:
        for name in ("carrying", "chained", "8 threads", "command buffer", "saxpy"):
            result = self.overhead("--filter", name)
            self.expect(result, 1, "driver: wrong result")
            self.assertEqual(rows_of(result.stdout), {})

    def test_the_sweep_checks_its_kernels_and_has_the_driver_for_copies(self) -> None:
        sweep = (YOKE, "bench", "sweep", "--device", "cuda:1", "--rounds", "1", "--json")
        result = run(*sweep, "--filter", "events kept", **SIMULATED)
        self.expect(result, 1, "wrong result")
        self.assertEqual(json.loads(result.stdout)["results"], [])
        result = run(*sweep, "--filter", "fill with 4", **SIMULATED)
        self.expect(result, 0)
        for row in json.loads(result.stdout)["results"]:
            self.assertEqual(row["against"], "driver")
            if abs(row["ratio"] - 1.2) > 0.001:
                self.assertEqual(row["mark"], "OVER" if row["ratio"] > 1.2 else "")
        self.expect(
            run(YOKE, "bench", "start", "--device", "cuda:1", **SIMULATED), 1, "wrong result"
        )

    def test_every_hand_written_kernel_builds_and_is_launched(self) -> None:
        quick = ["--size", "1000", "--reps", "1", "--rounds", "1", "--block", "64", "--json"]
        result = run(YOKE, "bench", "kernels", "--device", "cuda:1", *quick, **SIMULATED)
        self.expect(result, 1, "TRAP_INT by CUDA on cuda:1 has the checksum")
        rows = [row for row in json.loads(result.stdout)["results"] if row["variant"] == "CUDA"]
        self.assertEqual([(row["block"], row["check"]) for row in rows], [(64, "MISMATCH")] * 12)


class Peer(CommandTest):
    def overhead(self, adapter: Path, name: str = "launch and wait", folder: Path = ONEAPI) -> Any:
        peer = ["--peer", folder / "lib/libur_loader.so.0", "--peer-adapter", adapter]
        options = ["--device", "opencl:0", "--filter", name, *peer]
        return run(*OVERHEAD, *options, OCL_ICD_VENDORS=ONEAPI / "etc/OpenCL/vendors")

    def test_intels_runtime_takes_its_turns(self) -> None:
        result = self.overhead(ONEAPI / "lib/libur_adapter_opencl.so.0")
        self.expect(result, 0)
        rows = rows_of(result.stdout)
        self.assertEqual(rows["launch and wait", "peer"]["ratio"], 1)
        self.assertGreater(rows["launch and wait", "yoke"]["ratio"], 0)

    def test_a_peer_without_the_call_sits_out_the_launch_that_carries_arguments(self) -> None:
        result = self.overhead(ONEAPI / "lib/libur_adapter_opencl.so.0", "carrying")
        self.expect(result, 0)
        self.assertEqual(list(rows_of(result.stdout)), [("launch carrying its arguments", "yoke")])

    def test_a_peer_of_2026_launches_in_its_own_way(self) -> None:
        folder = require_folder("YOKE_TEST_ONEAPI_2026_1_2", "the runtime of oneAPI 2026.1.2")
        for name in ("launch carrying its arguments", "launch with an event"):
            result = self.overhead(folder / "lib/libur_adapter_opencl.so.0", name, folder)
            self.expect(result, 0)
            self.assertEqual(rows_of(result.stdout)[name, "peer"]["ratio"], 1)

    def check_two_ratios(self, folder: Path, *benchmark: str) -> None:
        options = ["--device", "opencl:0", "--rounds", "1", "--json"]
        options += ["--peer", f"{folder}/lib/libur_loader.so.0"]
        options += ["--peer-adapter", f"{folder}/lib/libur_adapter_opencl.so.0"]
        vendors = ONEAPI / "etc/OpenCL/vendors"
        result = run(YOKE, "bench", *benchmark, *options, OCL_ICD_VENDORS=vendors)
        self.expect(result, 0)
        ratios = [row["ratio"] for row in json.loads(result.stdout)["results"]]
        self.assertEqual([ratio > 0 for ratio in ratios], [True, True])

    def test_it_takes_its_turns_at_the_start(self) -> None:
        self.check_two_ratios(ONEAPI, "start")

    def test_it_takes_its_turns_in_the_sweep_with_either_launch(self) -> None:
        self.check_two_ratios(ONEAPI, "sweep", "--filter", "cube of prime")
        folder = require_folder("YOKE_TEST_ONEAPI_2026_1_2", "the runtime of oneAPI 2026.1.2")
        self.check_two_ratios(folder, "sweep", "--filter", "cube of prime")

    def test_a_peer_with_no_device_is_named(self) -> None:
        self.expect(self.overhead(self.scratch / "absent.so"), 1, "absent.so", "has no device")


unittest.main()
