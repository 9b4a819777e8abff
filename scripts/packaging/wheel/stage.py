"""Usage: stage.py MESON BUILD_FOLDER PREFIX OUTPUT_FOLDER OPT_IN_LIBRARY...

Installs the build, and leaves the wheel's contents in the output folder: yoke, include, lib.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# pip's uninstall leaves a folder that held only folders. So the man page stays out, and CMake's
# files move from lib/cmake/yoke to lib/yoke/cmake, which CMake searches too.
FOLDERS = ("include", "lib")
LINKED = ("libyoke.so", "libur_loader.so")


def replace_links(lib: Path) -> None:
    """A wheel has no links. Each library takes its soname, and the linker gets a script."""
    for soname in list(lib.rglob("*.so.0")):
        soname.resolve().replace(soname)
        link = soname.with_suffix("")
        link.unlink(missing_ok=True)
        if link.name in LINKED:
            link.write_text(f"INPUT({soname.name})\n")
    # Meson puts the folder where it finds this first in a program's RPATH, and lib may hold
    # oneAPI's loader.
    (lib / "yoke/libyoke.so").write_text("INPUT(../libyoke.so.0)\n")


def main() -> None:
    meson, build, prefix, folder, *opt_in_libraries = sys.argv[1:]
    output = Path(folder)
    (output / "yoke").unlink(missing_ok=True)
    for name in FOLDERS:
        shutil.rmtree(output / name, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=build) as root:
        install = [meson, "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", root]
        subprocess.run(install, check=True)
        for name in ("bin/yoke", *FOLDERS):
            shutil.move(Path(root + prefix, name), output)
    # meson-python places Python's files itself.
    for python in (output / "lib").glob("python*"):
        shutil.rmtree(python)
    (output / "lib/cmake/yoke").rename(output / "lib/yoke/cmake")
    (output / "lib/cmake").rmdir()
    replace_links(output / "lib")
    for library in map(Path, opt_in_libraries):
        backend = library.stem.removeprefix("libopt_in_")
        shutil.copy(library, output / "lib" / f"libur_adapter_{backend}.so.0")


if __name__ == "__main__":
    main()
