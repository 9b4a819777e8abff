"""Yoke and oneAPI's runtime can each use what the other left in libsycl's persistent cache."""

import unittest

from oneapi import ONEAPI, build_client
from support import BUILD, YOKE, CommandTest, run

PROGRAM = BUILD / "test" / "clients" / "cached"


class PersistentCache(CommandTest):
    def test_in_either_order(self) -> None:
        commands = [[YOKE, "run", PROGRAM], [PROGRAM]]
        for name, order in (("yoke", commands), ("oneapi", commands[::-1])):
            for command, use in zip(order, ("has been cached", "using cached"), strict=True):
                result = run(
                    *command,
                    OCL_ICD_VENDORS=ONEAPI / "etc" / "OpenCL" / "vendors",
                    SYCL_CACHE_PERSISTENT="1",
                    SYCL_CACHE_DIR=self.scratch / name,
                    SYCL_CACHE_TRACE="1",
                )
                self.expect(result, 0, "the answer is 42", use)


build_client("cached", PROGRAM)
unittest.main()
