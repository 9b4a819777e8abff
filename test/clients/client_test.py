"""What the tests of SYCL programs on Intel's CPU runtime share."""

import re
from collections.abc import Sequence
from pathlib import Path

from oneapi import RELEASE
from support import BUILD, YOKE, CommandTest, Result, run

YOKES_ADAPTER = BUILD / "libur_adapter_opencl.so.0"
INTELS_ADAPTER = RELEASE.folder / "lib" / YOKES_ADAPTER.name


def opencl_adapters(result: Result) -> list[Path]:
    """The files that Yoke's loader says it gave out, in a run with --show-adapters."""
    paths = re.findall(r"^yoke: .* gets opencl from (.+)", result.stderr, re.MULTILINE)
    return [Path(path).resolve() for path in paths]


def call_count(result: Result, function: str) -> int:
    """From the summaries that --trace prints."""
    rows = re.findall(rf"^ +(\d+) [\d. ]+  {function}$", result.stderr, re.MULTILINE)
    return sum(map(int, rows))


def run_alone(*command: str | Path, **variables: str | Path) -> Result:
    return run(*command, **{"OCL_ICD_VENDORS": RELEASE.cpu_driver, **variables})


class ClientTest(CommandTest):
    def on_yoke(
        self,
        *command: str | Path,
        options: Sequence[str] = (),
        adapter: Path = YOKES_ADAPTER,
        **variables: str | Path,
    ) -> Result:
        """Fails unless the command succeeds, and Yoke's loader gave it that adapter for OpenCL."""
        result = run_alone(YOKE, "run", "--show-adapters", *options, "--", *command, **variables)
        self.expect(result, 0)
        self.assertEqual(set(opencl_adapters(result)), {adapter.resolve()}, result.stderr)
        return result

    def through_layers(
        self, *command: str | Path, adapter: Path = YOKES_ADAPTER, **variables: str | Path
    ) -> Result:
        """The same with validation, which must report nothing, and a trace with launches in it."""
        layers = ["--validate", "--trace"]
        result = self.on_yoke(*command, options=layers, adapter=adapter, **variables)
        self.assertNotIn("VALIDATION", result.stderr)
        self.assertGreater(call_count(result, RELEASE.launch_call), 0, result.stderr)
        return result
