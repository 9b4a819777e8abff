#!/usr/bin/env python3
"""Compares the declarations of a library for device health with the vendor's own header.

Usage: check_headers.py nvml|amd_smi|sysman
"""

import re
import sys

from bindings.declarations import ROOT, Vendor, code_of, evaluate, layouts, number, prototypes
from optional_dependency import require_folder

# The start of Yoke's two files, the prefix, and the header's folder and name in it.
LIBRARIES = {
    "nvml": ("cuda/nvml", "NVML", "targets/x86_64-linux/include", "nvml.h"),
    "amd_smi": ("hip/smi", "AMD_SMI", "usr/include/amd_smi", "amdsmi.h"),
    "sysman": ("level_zero/sysman", "RIG_INTEL", "include/level_zero", "zes_api.h"),
}


def main() -> int:
    stem, prefix, folder, header = LIBRARIES[sys.argv[1]]
    include = require_folder(f"YOKE_TEST_{prefix}", header) / folder
    own_header = f"adapters/{stem}_api.h"
    vendor = Vendor(header, f"adapters/{stem}_symbols.def", "", "", 0, own_header)
    facts = [number(name, name, name) for name in re.findall(r"(\w+) = ", code_of(own_header))]
    facts += layouts(vendor) + prototypes(vendor)
    ours = evaluate(f'#include "{own_header}"', [fact[1] for fact in facts], [f"-I{ROOT}"])
    theirs = evaluate(f"#include <{header}>", [fact[2] for fact in facts], [f"-I{include}"])
    faults = [
        f"{fact[0]}: declared as {our}, but is {their}"
        for fact, our, their in zip(facts, ours, theirs, strict=True)
        if our != their
    ]
    print(*faults, f"{len(facts)} facts of {header}, {len(faults)} wrong", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
