"""Runs basics.cpp, a SYCL program built by oneAPI, under `yoke run`."""

import shutil
import unittest
from pathlib import Path

from oneapi import ONEAPI, build_client
from support import BUILD, LOADER, YOKE, CommandTest, Result, run

INTEL_DRIVER = ONEAPI / "etc" / "OpenCL" / "vendors"
SYSTEM_DRIVERS = Path("/etc/OpenCL/vendors")
PROGRAM = BUILD / "test" / "clients" / "basics"
INTEL = "device: opencl: Intel(R) OpenCL"
POCL = "device: opencl: Portable Computing Language"


def devices(result: Result) -> list[str]:
    return [line for line in result.stdout.splitlines() if line.startswith("device: ")]


class Basics(CommandTest):
    def expect_all_checks(self, adapter: Path, **variables: str | Path) -> None:
        result = run(
            YOKE, "run", PROGRAM, OCL_ICD_VENDORS=INTEL_DRIVER, UR_LOG_LOADER="info", **variables
        )
        self.expect(result, 0, f"loader: {LOADER}", str(adapter), INTEL, "all checks passed")

    def test_on_intels_opencl_adapter(self) -> None:
        self.expect_all_checks(
            ONEAPI / "lib" / "libur_adapter_opencl.so.0", UR_ADAPTERS_SEARCH_PATH=ONEAPI / "lib"
        )

    def test_on_yokes_opencl_adapter(self) -> None:
        self.expect_all_checks(BUILD / "libur_adapter_opencl.so.0")

    def test_the_host_adapter_never_takes_the_program(self) -> None:
        # sycl.conf would hide the host adapter by itself, unless the CPU were Intel's.
        self.expect_all_checks(BUILD / "libur_adapter_native_cpu.so.0", SYCL_DEVICE_ALLOWLIST="")
        result = run(
            YOKE, "run", "--device", "cpu", PROGRAM, "--list", OCL_ICD_VENDORS=INTEL_DRIVER
        )
        first, last = devices(result)
        self.assertIn(INTEL, first)
        self.assertIn("native_cpu", last)

    def test_device_shows_what_sycl_conf_hides(self) -> None:
        for driver in (*SYSTEM_DRIVERS.glob("*pocl*"), *INTEL_DRIVER.iterdir()):
            shutil.copy(driver, self.scratch)
        # Intel's driver starts only with oneAPI's libraries on the path, and `yoke` asks it too.
        drivers = {"OCL_ICD_VENDORS": self.scratch, "LD_LIBRARY_PATH": ONEAPI / "lib"}
        self.assertNotIn(POCL, run(YOKE, "run", PROGRAM, "--list", **drivers).stdout)
        info = run(YOKE, "info", **drivers).stdout
        shown = ""
        for selector in ("opencl:0", "opencl:1"):
            result = run(YOKE, "run", "--device", selector, PROGRAM, "--list", **drivers)
            (device,) = devices(result)
            self.assertIn(f"[{selector}] {device.split(': ')[-1]}", info)
            shown += device
        self.assertIn(POCL, shown)
        self.assertIn(INTEL, shown)


build_client("basics", PROGRAM)
unittest.main()
