"""Runs opencl_interop.cpp, which mixes SYCL with OpenCL, on Yoke's OpenCL adapter."""

import unittest

from client_test import ClientTest
from oneapi import client

PROGRAM = client("opencl_interop")


class Interop(ClientTest):
    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")


unittest.main()
