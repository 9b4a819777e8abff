"""Runs the cases of memory.cpp on Yoke's adapter."""

import re
import signal
import unittest

from programs import program
from rig import MODEL, RigTest

MEMORY = program("memory")
RELAXED = {"UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS": "1"}


class Memory(RigTest):
    def test_device_memory_is_copied_and_filled(self) -> None:
        # An integrated GPU's memory has the host's addresses.
        top = "0x" if MODEL == "lnl" else "0xff"
        self.expect(self.run_on_yoke(MEMORY, "copy"), 0, f"address: {top}", "end of main")

    def test_the_host_and_kernels_take_turns_with_shared_memory(self) -> None:
        self.expect(self.run_on_yoke(MEMORY, "shared"), 0, "end of main")

    def test_the_rig_faults_on_memory_that_is_not_resident(self) -> None:
        self.expect(self.run_on_yoke(MEMORY, "stray"), -signal.SIGABRT, "GPU page fault")

    @unittest.skipIf(MODEL == "lnl", "a machine has one integrated GPU")
    def test_a_peers_memory_is_resident(self) -> None:
        self.expect(self.run_on_yoke(MEMORY, "peer", YOKE_RIG_DEVICES="2"), 0, "end of main")

    @unittest.skipUnless(MODEL == "pvc_2tile", "it needs tiles")
    def test_the_default_context_serves_each_tile(self) -> None:
        result = self.run_on_yoke(MEMORY, "tiles", ZE_FLAT_DEVICE_HIERARCHY="COMPOSITE")
        self.expect(result, 0, "devices in the context: 1", "tiles: 2", "end of main")

    def test_relaxed_limits_allow_a_block_past_the_largest(self) -> None:
        limits = self.run_on_yoke(MEMORY, "limits").stdout
        largest, memory = map(int, re.findall(r"(?:largest block|memory): (\d+)", limits))
        size = largest + (1 << 20)
        if size > memory:
            self.skipTest("the largest block is already all of the memory")
        refused = self.run_on_yoke(MEMORY, "large", BLOCK_SIZE=str(size))
        self.expect(refused, 1, "the block was refused")
        result = self.run_on_yoke(MEMORY, "large", BLOCK_SIZE=str(size), **RELAXED)
        self.expect(result, 0, "end of main")

    def test_relaxed_limits_build_kernels_for_large_blocks(self) -> None:
        # The compiler writes down the options that it was given.
        dump = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": self.scratch}
        result = self.run_on_yoke(MEMORY, "shared", NEO_CACHE_PERSISTENT="0", **dump, **RELAXED)
        self.expect(result, 0)
        files = list(self.scratch.glob("*_internal_options.txt"))
        self.assertNotEqual(files, [])
        for file in files:
            self.assertIn("greater-than-4GB-buffer-required", file.read_text())

    def test_static_objects_end_after_main(self) -> None:
        for case in ("static-queue", "static-block", "static-buffer"):
            with self.subTest(case):
                self.expect(self.run_on_yoke(MEMORY, case), 0, "end of main")


unittest.main()
