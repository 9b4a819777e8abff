#!/usr/bin/env python3
"""Usage: beside_oneapi.py WHEEL PREFIX DRIVERS

Installs the wheel in PREFIX, an environment that has dpnp and Intel's CPU driver, and removes it
again. DRIVERS is a build's test/drivers, whose stand-ins are the machine's GPUs.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WHEEL, PREFIX, DRIVERS = (Path(argument).resolve() for argument in sys.argv[1:4])
PYTHON = PREFIX / "bin/python"
YOKE = PREFIX / "bin/yoke"

DEVICES = """
import dpctl
print(*sorted({device.backend.name for device in dpctl.get_devices()}))
"""
PLATFORMS = "import dpctl; print(*sorted(platform.name for platform in dpctl.get_platforms()))"
MATMUL = """
import dpnp
a = dpnp.arange(4, dtype="f4").reshape(2, 2)
print(a.sycl_device.filter_string, (a @ a).asnumpy().tolist())
"""
# It needs no kernel, of which dpnp has none for these GPUs.
ROUND_TRIP = """
import dpctl, dpctl.memory, sys
queue = dpctl.SyclQueue(*sys.argv[1:])
memory = dpctl.memory.MemoryUSMDevice(5, queue=queue)
memory.copy_from_host(b"there")
print(queue.sycl_device.name, memory.tobytes().decode())
"""
MAPPED = "import dpctl; dpctl.get_devices(); print(open('/proc/self/maps').read())"
ON_CUDA = "Simulated GPU 0 there"


def pip(*arguments: str | Path) -> None:
    subprocess.run(
        [PYTHON, "-m", "pip", "-q", "--disable-pip-version-check", *arguments], check=True
    )


def files() -> dict[Path, int]:
    return {path: 0 if path.is_dir() else path.lstat().st_mtime_ns for path in PREFIX.rglob("*")}


def run(*command: str | Path, selector: str | None = None, **variables: str | Path) -> str:
    """All that the command prints."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("ONEAPI_", "UR_", "OCL_"))}
    drivers = ":".join(str(DRIVERS / name) for name in ("cuda", "nvrtc", "hip/7"))
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "intel.icd").write_text(f"{PREFIX}/lib/libintelocl.so\n")
        own = {
            "OCL_ICD_VENDORS": vendors,
            "LD_LIBRARY_PATH": drivers,
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if selector is not None:
            own["ONEAPI_DEVICE_SELECTOR"] = selector
        done = subprocess.run(
            command,
            env=kept | own | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
    return done.stdout.strip() + (f"\nstatus {done.returncode}" if done.returncode else "")


def python(script: str, *arguments: str, selector: str | None = None) -> str:
    return run(PYTHON, "-c", script, *arguments, selector=selector)


def behaviour() -> dict[str | None, str]:
    """What programs do whose user has named neither backend."""
    selectors = ("*:*", "*:gpu", "opencl:*", "!cuda:*", "*:*;!hip:0", "level_zero:*", "cuda")
    return {None: python(MATMUL), "": python(PLATFORMS)} | {
        selector: python(PLATFORMS, selector=selector) for selector in selectors
    }


class BesideOneapi(unittest.TestCase):
    files_before: dict[Path, int]
    behaviour_before: dict[str | None, str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.behaviour_before = behaviour()
        cls.files_before = files()
        pip("install", WHEEL)

    @classmethod
    def tearDownClass(cls) -> None:
        pip("uninstall", "-y", "yoke-ur")
        changed = files().items() ^ cls.files_before.items()
        assert not changed, f"uninstalling left these changed: {changed}"

    def test_no_file_is_replaced(self) -> None:
        self.assertFalse(self.files_before.items() - files().items())

    def test_nothing_changes_unasked(self) -> None:
        self.assertEqual(self.behaviour_before[None], "opencl:cpu:0 [[2.0, 3.0], [6.0, 11.0]]")
        self.assertEqual(behaviour(), self.behaviour_before)
        mapped = python(MAPPED)
        self.assertIn(f"{PREFIX}/lib/libsycl", mapped)
        self.assertNotIn(f"{PREFIX}/lib/yoke/", mapped)

    def test_a_selector_gets_the_gpu(self) -> None:
        self.assertEqual(python(ROUND_TRIP, selector="cuda:0"), ON_CUDA)
        self.assertEqual(python(ROUND_TRIP, selector="hip:1"), "HIP front on Simulated GPU 1 there")
        self.assertEqual(python(DEVICES, selector="*:*;CUDA:gpu"), "cuda opencl")
        self.assertEqual(python(DEVICES, selector="*:*;cuda:*;hip:*"), "cuda hip opencl")

    def test_a_filter_string_chooses_among_what_the_selector_names(self) -> None:
        self.assertEqual(python(ROUND_TRIP, "cuda:gpu", selector="cuda:*;hip:*"), ON_CUDA)
        self.assertIn("SyclQueueCreationError", python(ROUND_TRIP, "cuda:gpu"))
        naming = "import os; os.environ['ONEAPI_DEVICE_SELECTOR'] = '*:*;cuda:*'"
        self.assertEqual(python(naming + ROUND_TRIP, "cuda:gpu"), ON_CUDA)

    def test_the_other_ways_need_no_selector(self) -> None:
        self.assertIn("cuda hip opencl", run(YOKE, "run", PYTHON, "-c", DEVICES))
        found = run(
            PYTHON, "-c", ROUND_TRIP, "cuda:gpu", UR_ADAPTERS_SEARCH_PATH=PREFIX / "lib/yoke"
        )
        self.assertEqual(found, ON_CUDA)

    def test_matmul_under_yoke_run(self) -> None:
        options = ("--device", "opencl", "--show-adapters", "--trace")
        output = run(YOKE, "run", *options, PYTHON, "-c", MATMUL)
        self.assertIn(f"{self.behaviour_before[None]}\n", output + "\n")
        self.assertIn(f"{PREFIX}/lib/yoke/libur_adapter_opencl.so.0", output)
        self.assertIn("urEnqueueKernelLaunch", output)

    def test_the_command_keeps_its_own_loader(self) -> None:
        output = run(YOKE, "info", LD_LIBRARY_PATH=PREFIX / "lib")
        self.assertIn(f"loader: {PREFIX}/lib/yoke/libur_loader.so.0", output)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
