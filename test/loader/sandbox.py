"""A copy of the loader in an empty folder, around which a test lays out adapters."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["YOKE_BUILD_DIR"])
PROGRAMS = BUILD / "test" / "loader"


@dataclass
class Listing:
    """What list_adapters printed."""

    reports: list[dict[str, str]]
    adapters: list[dict[str, Any]]
    opencl_by_name: str
    stderr: str

    @property
    def paths(self) -> list[Path]:
        return [Path(adapter["path"]) for adapter in self.adapters]

    def report(self, name: str) -> dict[str, str]:
        return next(report for report in self.reports if report["name"] == name)


class Sandbox(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.root)
        for folder in ("own", "system"):
            (self.root / folder).mkdir()
        shutil.copy(BUILD / "libur_loader.so.0", self.root / "own")

    def place(self, folder: str, name: str, source: str | Path) -> Path:
        """Copies a fake, or any file, to libur_adapter_NAME.so.0."""
        path = self.root / folder / f"libur_adapter_{name}.so.0"
        path.parent.mkdir(exist_ok=True)
        shutil.copy(source if isinstance(source, Path) else PROGRAMS / f"fake_{source}.so", path)
        return path

    def set_id_copy(self) -> Path:
        """A set-gid list_adapters, which the C library guards as it does a set-uid one."""
        groups = {1} if os.geteuid() == 0 else set(os.getgroups())
        groups.discard(os.getgid())
        if not groups or os.statvfs(self.root).f_flag & os.ST_NOSUID:
            self.skipTest("it needs a second group, and a temporary folder that allows set-gid")
        copy = Path(shutil.copy(PROGRAMS / "list_adapters", self.root))
        os.chown(copy, -1, groups.pop())
        copy.chmod(0o2710)
        return copy

    def list(
        self, *arguments: str, program: Path = PROGRAMS / "list_adapters", **variables: str | Path
    ) -> Listing:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("UR_", "ONEAPI_", "LD_"))
        }
        result = subprocess.run(
            [program, *arguments],
            env={
                **inherited,
                "LD_LIBRARY_PATH": f"{self.root}/system:{self.root}/own",
                **{name: str(value) for name, value in variables.items()},
            },
            cwd=self.root,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return Listing(**json.loads(result.stdout), stderr=result.stderr)
