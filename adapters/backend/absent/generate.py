#!/usr/bin/env python3
"""Usage: generate.py OUTPUT FEATURE HEADER [FILE]

Defines what the header declares from its comment `Optional feature FEATURE` up to the next such
comment, for a backend that lacks the feature. A result is a refusal in the words that the comment
quotes, and any other value is zero. FILE has the functions that do more.
"""

import re
import sys
from pathlib import Path

# These succeed, and leave their outputs empty.
SUCCEEDING = {
    "backend_bindless_limits",
    "backend_bindless_pitch",
    "backend_image_limits",
    "backend_queue_inspect",
    "backend_event_inspect",
    "backend_module_inspect",
}


def main(output: str, feature: str, header: str, *by_hand: str) -> None:
    sections = Path(header).read_text(encoding="utf-8").split("// Optional feature ")
    (section,) = (section for section in sections if re.match(rf"{feature}\b", section))
    written = "".join(Path(file).read_text(encoding="utf-8") for file in by_hand)
    lines = [
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        f'#include "adapters/backend/{Path(header).name}"',
        '#include "util/error.h"',
    ]
    for variable in re.findall(r"^extern (.*);", section, re.MULTILINE):
        lines.append(f"{variable} = 0;")
    for declaration, result, name in re.findall(r"^((\w[\w ]*) (\w+)\([^;]*\));", section, re.M):
        if f" {name}(" in written:
            continue
        if result == "void":
            body = ""
        elif result != "ur_result_t" or name in SUCCEEDING:
            body = "return 0;"
        else:
            (words,) = re.findall(r'"(.*)"', section.splitlines()[0])
            message = f'"the %s adapter {words}", backend_identity.name'
            body = f"return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, {message});"
        lines.append(f"{declaration} {{ {body} }}")
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
