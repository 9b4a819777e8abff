"""Runs graphs.cpp, a SYCL program built by oneAPI, on Yoke's OpenCL adapter."""

import unittest

from client_test import ClientTest
from oneapi import client

PROGRAM = client("graphs")


class Graphs(ClientTest):
    def test_on_intels_cpu_runtime(self) -> None:
        self.expect(self.on_yoke(PROGRAM), 0, "all checks passed")

    def test_through_the_layers(self) -> None:
        self.expect(self.through_layers(PROGRAM), 0, "urEnqueueCommandBufferExp")


unittest.main()
