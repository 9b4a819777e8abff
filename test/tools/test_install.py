"""An installed `yoke` finds its libraries wherever the prefix is moved."""

import unittest
from pathlib import Path

from support import CommandTest, adapters, run


class Installed(CommandTest):
    def installed_yoke(self, name: str) -> Path:
        prefix = self.install_as(name)
        yoke = prefix / "bin" / "yoke"
        host = adapters(yoke, ONEAPI_DEVICE_SELECTOR="native_cpu:*")["native_cpu"]
        self.assertEqual(host["state"], "ready")
        self.assertIn(prefix, Path(host["file"]).parents)
        # A timeline complains when yoke-trace-rescuer is missing.
        traced = run(
            yoke, "info", YOKE_TRACE="timeline:/dev/null", ONEAPI_DEVICE_SELECTOR="native_cpu:*"
        )
        self.assertEqual((traced.returncode, traced.stderr), (0, ""))
        self.expect(run(yoke, "bench", "layers", "--help"), 0, "Usage: yoke bench layers")
        return yoke

    def test_a_moved_prefix_through_a_link(self) -> None:
        link = self.scratch / "link"
        link.symlink_to(self.installed_yoke("moved"))
        result = run(link, "run", self.client())
        self.expect(result, 0, f"{self.scratch}/moved/", "/yoke/libur_loader.so.0")

    def test_a_prefix_that_cannot_be_preloaded(self) -> None:
        for name in ("a space", "a:colon"):
            self.expect(run(self.installed_yoke(name), "run", "true"), 125, name, "move Yoke")


unittest.main()
