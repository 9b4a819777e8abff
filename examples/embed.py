#!/usr/bin/env python3
"""Writes a header that holds a file's text as a C string. NAME.kernels becomes NAME_kernels."""

import sys
from pathlib import Path

source, header = map(Path, sys.argv[1:])
lines = "".join(
    '    "' + "".join(f"\\{byte:03o}" for byte in line) + '"\n'
    for line in source.read_bytes().splitlines(keepends=True)
)
header.write_text(f"static const char {source.name.replace('.', '_')}[] =\n{lines};\n")
