"""What the tests on a rig share. Meson sets YOKE_RIG to the model.

A test itself runs outside the rig, and so does the compiler that it calls. Importing this skips the
test when the rig's packages are not installed, in CI too.
"""

import os
import re
import sys
from pathlib import Path

from optional_dependency import SKIPPED, give_up
from support import BUILD, YOKE, CommandTest, Result, run

MODEL = os.environ["YOKE_RIG"]
IS_AMD = MODEL.startswith("rocm")
ADAPTER = BUILD / f"libur_adapter_{'hip' if IS_AMD else 'level_zero'}.so.0"
DEVICES_ON_A_CARD = 2 if MODEL == "pvc_2tile" else 1
# Intel's driver then gives copies and fills to a copy engine, whose data the mock moves. With 2 it
# does so for out-of-order lists too, and their barriers then do not wait for those copies.
ON_COPY_ENGINE = {"ForceCopyOperationOffloadForComputeCmdList": "1"}
ON = Path(__file__).resolve().with_name("on")


def run_on_rig(*command: str | Path, **variables: str | Path) -> Result:
    """Leaves the choice of loader and adapter to the command."""
    return run(ON, MODEL, *command, timeout=600, **variables)


def loaded_adapters(result: Result) -> set[Path]:
    """The files that Yoke's loader put to use, in a run with UR_LOG_LOADER=info."""
    paths = re.findall(r"loaded adapter \S+ from (.+)", result.stderr)
    return {Path(path).resolve() for path in paths}


class RigTest(CommandTest):
    adapter = ADAPTER

    def run_on_yoke(self, *command: str | Path, **variables: str | Path) -> Result:
        """Runs the command under `yoke run`, and fails unless Yoke's adapter alone served it."""
        result = run_on_rig(
            *(YOKE, "run", "--", *command),
            UR_ADAPTERS_FORCE_LOAD=self.adapter,
            UR_LOG_LOADER="info",
            **variables,
        )
        self.assertEqual(loaded_adapters(result), {self.adapter}, result.stdout + result.stderr)
        self.assertNotIn("mock HSA:", result.stderr)
        return result


def require_rig() -> None:
    result = run_on_rig("true")
    if result.returncode == SKIPPED:
        print(result.stderr, end="")
        sys.exit(SKIPPED)
    if result.stderr.startswith("unshare:"):
        give_up(f"user namespaces ({result.stderr.strip()})")


require_rig()
