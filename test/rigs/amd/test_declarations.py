"""Compares the HIP binding's declarations with the headers of a rig's release."""

import unittest
from pathlib import Path

from rig import RigTest, run_on_rig
from support import run

DECLARATIONS = Path(__file__).resolve().parents[2] / "bindings" / "declarations.py"


class Declarations(RigTest):
    def test_they_agree_with_the_headers(self) -> None:
        # Only HIP's folder, because the rig's others have the headers of another C library.
        packages = Path(run_on_rig("printenv", "ROCM_PATH").stdout.strip())
        (self.scratch / "hip").symlink_to(packages / "include" / "hip")
        for library in ("hip", "hiprtc"):
            self.expect(run(DECLARATIONS, library, self.scratch), 0, ", 0 wrong")


unittest.main()
