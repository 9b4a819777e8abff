"""Runs images.cpp, whose kernels read, sample and write images, on Yoke's OpenCL adapter."""

import unittest

from client_test import ClientTest
from oneapi import client

PROGRAM = client("images")


class Images(ClientTest):
    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")


unittest.main()
