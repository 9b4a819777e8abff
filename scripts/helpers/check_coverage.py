"""Prints each folder's coverage from gcovr's JSON summary, and fails when one is under 90%."""

import json
import sys
from collections import Counter
from pathlib import Path

# Printed, and not judged. It defines what a backend lacks, for the linker: core stops at the first
# refusal, and never reaches the rest.
STUBS = "adapters/backend/absent"

lines, run = Counter(), Counter()
for file in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["files"]:
    folder = str(Path(file["filename"]).parent)
    lines[folder] += file["line_total"]
    run[folder] += file["line_covered"]
for folder in sorted(+lines):
    print(f"| `{folder}` | {lines[folder]:,} | {100 * run[folder] // lines[folder]}% |")
low = [folder for folder in sorted(lines.keys() - {STUBS}) if run[folder] < 0.9 * lines[folder]]
sys.exit(f"under 90%: {', '.join(low)}" if low else not lines)
