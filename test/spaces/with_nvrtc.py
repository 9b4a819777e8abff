"""Usage: with_nvrtc.py PROGRAM

Runs the program with NVIDIA's own NVRTC added to its libraries.
"""

import os
import sys

from optional_dependency import require_folder

libraries = require_folder("YOKE_TEST_CUDA", "NVRTC") / "lib"
simulated = os.environ["LD_LIBRARY_PATH"]
os.environ["LD_LIBRARY_PATH"] = f"{simulated}:{libraries}"
os.execv(sys.argv[1], sys.argv[1:])
