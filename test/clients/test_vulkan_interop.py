"""Builds vulkan_interop.cpp, and runs it on the first GPU that imports memory and semaphores."""

import os
import unittest

from oneapi import client
from optional_dependency import SKIPPED
from support import YOKE, CommandTest, run

PROGRAM = client("vulkan_interop")


class VulkanInterop(CommandTest):
    def test_it_says_why_it_skips_a_gpu_that_vulkan_lacks(self) -> None:
        command = (YOKE, "run", "--device", "cuda:0", PROGRAM)
        result = run(*command, LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"])
        self.expect(result, SKIPPED, "has no Vulkan 1.2 driver")

    def test_on_a_gpu_through_the_layers(self) -> None:
        for device in ("cuda:0", "level_zero:0"):
            command = (YOKE, "run", "--level-zero", "yoke", "--device", device)
            if run(YOKE, "info", ONEAPI_DEVICE_SELECTOR=device).returncode != 0:
                continue
            result = run(*command, "--validate", "--trace", PROGRAM)
            if result.returncode != SKIPPED:
                self.expect(result, 0, "all checks passed", "WaitExternalSemaphore")
                self.assertNotIn("VALIDATION", result.stderr)
                return
        self.skipTest("no GPU shares memory and semaphores with Vulkan")


unittest.main()
