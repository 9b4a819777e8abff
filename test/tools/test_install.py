"""An installed `yoke` finds its libraries wherever the prefix is moved."""

import unittest
from pathlib import Path

from support import BUILD, CommandTest, adapters, run


class Installed(CommandTest):
    def install_as(self, name: str) -> Path:
        staged = self.scratch / "staged"
        self.expect(run("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", staged), 0)
        moved = staged.rename(self.scratch / name)
        (yoke,) = (path for path in moved.rglob("yoke") if path.is_file())
        host = adapters(yoke, ONEAPI_DEVICE_SELECTOR="native_cpu:*")["native_cpu"]
        self.assertEqual(host["state"], "ready")
        self.assertIn(moved, Path(host["file"]).parents)
        return yoke

    def test_a_moved_prefix_through_a_link(self) -> None:
        link = self.scratch / "link"
        link.symlink_to(self.install_as("moved"))
        result = run(link, "run", self.client())
        self.expect(result, 0, f"{self.scratch}/moved/", "/yoke/libur_loader.so.0")

    def test_a_prefix_that_cannot_be_preloaded(self) -> None:
        for name in ("a space", "a:colon"):
            self.expect(run(self.install_as(name), "run", "true"), 125, name, "move Yoke")


unittest.main()
