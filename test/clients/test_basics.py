"""Runs basics.cpp, a SYCL program built by oneAPI, under `yoke run`."""

import os
import shutil
import unittest
from pathlib import Path

from client_test import INTELS_ADAPTER, YOKES_ADAPTER, ClientTest, run_alone
from oneapi import RELEASE, client
from support import BUILD, LOADER, YOKE, Result, run

INTEL_DRIVER = RELEASE.cpu_driver
SYSTEM_DRIVERS = Path("/etc/OpenCL/vendors")
PROGRAM = client("basics")
INTEL = "device: opencl: Intel(R) OpenCL"
POCL = "device: opencl: Portable Computing Language"


def devices(result: Result) -> list[str]:
    return [line for line in result.stdout.splitlines() if line.startswith("device: ")]


class Basics(ClientTest):
    def test_on_yokes_opencl_adapter(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, f"loader: {LOADER}", INTEL, "all checks passed")

    def test_through_the_layers(self) -> None:
        self.expect(self.through_layers(PROGRAM), 0, "all checks passed")

    @unittest.skipIf(RELEASE.has_loader_in_libsycl, "this release has no such file")
    def test_on_intels_opencl_adapter(self) -> None:
        result = self.through_layers(
            PROGRAM, adapter=INTELS_ADAPTER, UR_ADAPTERS_SEARCH_PATH=INTELS_ADAPTER.parent
        )
        self.expect(result, 0, f"loader: {LOADER}", INTEL, "all checks passed")

    def test_yokes_adapter_under_intels_loader(self) -> None:
        result = run_alone(PROGRAM, UR_ADAPTERS_FORCE_LOAD=YOKES_ADAPTER, LD_DEBUG="files")
        self.expect(result, 0, f"calling init: {YOKES_ADAPTER}", INTEL, "all checks passed")
        self.assertNotIn(str(LOADER), result.stderr)

    def test_each_rank_gets_its_device(self) -> None:
        for rank in ("0", "1"):
            result = run(
                *(YOKE, "run", "--by-rank", "--show-adapters", PROGRAM, "--list"),
                LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
                SLURM_LOCALID=rank,
            )
            self.expect(result, 0, f"gets cuda from {BUILD}")
            (device,) = devices(result)
            self.assertRegex(device, f"cuda.* {rank}$")

    def test_the_host_adapter_is_there_only_by_name_and_never_takes_the_program(self) -> None:
        # sycl.conf would hide the host adapter by itself, unless the CPU were Intel's.
        for options in ([], ["--device", "cpu"], ["--level-zero", "yoke"]):
            result = self.on_yoke(PROGRAM, "--list", options=options, SYCL_DEVICE_ALLOWLIST="")
            (device,) = devices(result)
            self.assertIn(INTEL, device)
        both = ["--device", "host;opencl"]
        first, last = devices(self.on_yoke(PROGRAM, "--list", options=both))
        self.assertIn(INTEL, first)
        self.assertIn("native_cpu", last)
        self.expect(self.on_yoke(PROGRAM, options=both), 0, INTEL, "all checks passed")

    def test_device_shows_what_sycl_conf_hides(self) -> None:
        for driver in (*SYSTEM_DRIVERS.glob("*pocl*"), *INTEL_DRIVER.iterdir()):
            shutil.copy(driver, self.scratch)
        # Intel's driver starts only with oneAPI's libraries on the path, and `yoke` asks it too.
        drivers = {
            "OCL_ICD_VENDORS": self.scratch,
            "LD_LIBRARY_PATH": RELEASE.driver_folder / "lib",
        }
        # Intel's wheels have no sycl.conf.
        is_hidden = POCL not in run(YOKE, "run", PROGRAM, "--list", **drivers).stdout
        self.assertEqual(is_hidden, (RELEASE.folder / "lib" / "sycl.conf").exists())
        info = run(YOKE, "info", **drivers).stdout
        shown = ""
        for selector in ("opencl:0", "opencl:1"):
            result = run(YOKE, "run", "--device", selector, PROGRAM, "--list", **drivers)
            (device,) = devices(result)
            self.assertIn(f"[{selector}] {device.split(': ')[-1]}", info)
            shown += device
        self.assertIn(POCL, shown)
        self.assertIn(INTEL, shown)


unittest.main()
