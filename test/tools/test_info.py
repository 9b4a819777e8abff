"""`yoke info` accounts for every adapter."""

import json
import os
import shutil
import unittest
from pathlib import Path

from support import BUILD, LOADER, YOKE, CommandTest, adapters, run

HOST = "native_cpu:*"
SIMULATED_CUDA = os.environ["SIMULATED_CUDA"]


def cuda(driver_folder: str | Path, **variables: str) -> dict[str, str]:
    found = adapters(ONEAPI_DEVICE_SELECTOR="cuda:*", LD_LIBRARY_PATH=driver_folder, **variables)
    return dict(found["cuda"])


class Info(CommandTest):
    def test_the_host_is_listed_with_its_file_and_selector(self) -> None:
        host = adapters(ONEAPI_DEVICE_SELECTOR=HOST)["native_cpu"]
        self.assertEqual(host["state"], "ready")
        self.assertEqual(host["file"], str(BUILD / "libur_adapter_native_cpu.so.0"))
        (device,) = host["devices"]
        self.assertEqual((device["selector"], device["type"]), ("native_cpu:0", "cpu"))
        self.assertIs(device["portable_source"], True)
        result = run(YOKE, "info", ONEAPI_DEVICE_SELECTOR=HOST)
        self.expect(result, 0, f"[native_cpu:0] {device['name']}", "SELECTOR rules it out")

    def test_each_selector_picks_its_own_device(self) -> None:
        for index in range(2):
            selector = f"cuda:{index}"
            found = adapters(ONEAPI_DEVICE_SELECTOR=selector, LD_LIBRARY_PATH=SIMULATED_CUDA)
            devices = found["cuda"]["devices"]
            self.assertEqual(len(devices), 2)
            self.assertEqual([d["selector"] for d in devices if d["selected"]], [selector])

    def test_a_missing_compiler_is_named(self) -> None:
        host = adapters(ONEAPI_DEVICE_SELECTOR=HOST, PATH=self.scratch)["native_cpu"]
        self.assertIs(host["devices"][0]["portable_source"], False)
        self.assertIn("compiler", host["devices"][0]["portable_source_reason"])

    def test_an_absent_adapter(self) -> None:
        (self.scratch / "tools").mkdir()
        shutil.copy(LOADER, self.scratch)
        (self.scratch / "spaces").symlink_to(LOADER.parent / "spaces")
        yoke = Path(shutil.copy(YOKE, self.scratch / "tools"))
        absent = adapters(yoke)["cuda"]
        self.assertEqual((absent["state"], absent["file"]), ("not loaded", None))
        self.assertIn("UR_ADAPTERS_SEARCH_PATH", absent["remedy"])
        self.expect(run(yoke, "info"), 1, "No device is available")

    def test_a_driver_that_lacks_a_symbol(self) -> None:
        driver = self.scratch / "libcuda.so.1"
        self.compile("-shared", "-fPIC", "-x", "c", "/dev/null", "-o", driver)
        adapter = cuda(self.scratch)
        self.assertEqual(adapter["state"], "no device")
        self.assertIn("libcuda.so.1 lacks the symbol cu", adapter["reason"])

    def test_a_driver_that_fails_to_start(self) -> None:
        adapter = cuda(SIMULATED_CUDA, YOKE_SIM_INIT_RESULT="100")
        self.assertEqual(adapter["state"], "no device")
        self.assertIn("CUDA_ERROR_NO_DEVICE", adapter["reason"])

    def test_a_broken_file_with_an_awkward_name(self) -> None:
        broken = self.scratch / 'a "b" \\ é\t.so'
        broken.write_text("not a library")
        found = adapters(UR_ADAPTERS_FORCE_LOAD=f"{broken},libur_adapter_native_cpu.so.0")
        self.assertEqual(found[broken.name]["state"], "skipped")
        self.assertEqual(found[broken.name]["file"], str(broken))
        self.assertEqual(found["libur_adapter_native_cpu.so.0"]["state"], "ready")

    def test_oneapi_on_the_library_path_does_not_replace_the_loader(self) -> None:
        result = run(YOKE, "info", LD_LIBRARY_PATH=self.other_oneapi(), ONEAPI_DEVICE_SELECTOR=HOST)
        self.expect(result, 0, f"loader: {LOADER}")

    def test_settings_show_their_values(self) -> None:
        result = run(YOKE, "info", "--settings", "--json", YOKE_MEMORY_CACHE="5M")
        settings = {setting["name"]: setting for setting in json.loads(result.stdout)["settings"]}
        self.assertEqual(settings["YOKE_MEMORY_CACHE"]["value"], "5M")
        self.expect(run(YOKE, "info", "--settings"), 0, *settings)


unittest.main()
