"""Loads Yoke's hook, which lets SPIR-V kernels run on CUDA and HIP, once the selector names either.

Python runs this as it starts. The hook has to be there before the libraries that hold kernels.
"""

import os
import sys

# This file is in PREFIX/lib/pythonX.Y/site-packages.
HOOK = os.path.join(os.path.dirname(__file__), "..", "..", "..", "lib/yoke/libyoke_preload.so")


def load_if_named() -> bool:
    """The hook reads the selector itself, so this may err towards loading it."""
    selector = os.environ.get("ONEAPI_DEVICE_SELECTOR", "").lower()
    if not ("cuda" in selector or "hip" in selector) or not os.path.exists(HOOK):
        return False
    import ctypes

    ctypes.CDLL(HOOK, os.RTLD_GLOBAL)
    return True


class BeforeDpctl:
    """Finds no module. A script may set the selector itself, before it imports dpctl or dpnp."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name in ("dpctl", "dpnp"):
            load_if_named()


if not load_if_named():
    sys.meta_path.insert(0, BeforeDpctl)
