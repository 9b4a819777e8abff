"""Prints a line for the tally for each test that `meson test` ran.

The arguments are the build folder and the exit status of `meson test`.
"""

import json
import sys
from pathlib import Path

OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}

folder, status = Path(sys.argv[1]), int(sys.argv[2])
log = folder / "meson-logs" / "testlog.json"
outcomes = set()
for line in log.read_bytes().splitlines() if log.exists() else []:
    test = json.loads(line)
    outcome = OUTCOMES.get(test["result"], "failed")
    outcomes.add(outcome)
    last_words = (test.get("stderr") or test.get("stdout") or "").strip().splitlines()[-1:]
    reason = f" ({last_words[0]})" if outcome == "skipped" and last_words else ""
    print(f"{outcome}: {test['name']} in {folder}{reason}")
if not outcomes or (status != 0 and "failed" not in outcomes):
    print(f"failed: meson test did not run through in {folder}")
