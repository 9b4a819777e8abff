"""The demo runs where it can, and says why where it cannot."""

import os
import unittest

from support import BUILD, CommandTest, run

DEMO = BUILD / "examples" / "yoke-demo"


class Demo(CommandTest):
    def test_on_the_host_and_a_simulated_gpu(self) -> None:
        result = run(
            DEMO,
            ONEAPI_DEVICE_SELECTOR="cuda:1;native_cpu:*",
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_SIM_MEMORY_MIB="64",
            YOKE_KERNEL_CACHE_DIR=self.scratch,
        )
        self.expect(result, 0, "12 cooperative groups", "2 passed, 0 failed, 0 skipped")

    def test_with_no_compiler_nothing_runs_and_it_fails(self) -> None:
        result = run(DEMO, ONEAPI_DEVICE_SELECTOR="native_cpu:*", YOKE_HOST_CC="no-such-compiler")
        self.expect(result, 1, "skipped: ", "no-such-compiler", "no device could run")


unittest.main()
