"""Yoke and oneAPI's runtime can each use what the other left in libsycl's persistent cache."""

import unittest

from client_test import run_alone
from oneapi import client
from support import YOKE, CommandTest

PROGRAM = client("cached")


class PersistentCache(CommandTest):
    def test_in_either_order(self) -> None:
        commands = [[YOKE, "run", PROGRAM], [PROGRAM]]
        for name, order in (("yoke", commands), ("oneapi", commands[::-1])):
            for command, use in zip(order, ("has been cached", "using cached"), strict=True):
                result = run_alone(
                    *command,
                    SYCL_CACHE_PERSISTENT="1",
                    SYCL_CACHE_DIR=self.scratch / name,
                    SYCL_CACHE_TRACE="1",
                )
                self.expect(result, 0, "the answer is 42", use)


unittest.main()
