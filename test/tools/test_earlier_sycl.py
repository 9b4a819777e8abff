"""The real libsycl of oneAPI 2025.2, which has the sonames and the symbol version of 2025.3."""

import sys
import unittest

from optional_dependency import require_folder
from support import BUILD, LIST_PLATFORMS, YOKE, CommandTest, run

LIBRARIES = require_folder("YOKE_TEST_ONEAPI_2025_2", "the runtime of oneAPI 2025.2") / "lib"


class EarlierSycl(CommandTest):
    def test_is_told_which_release_yoke_serves(self) -> None:
        source, program = self.scratch / "main.c", self.scratch / "program"
        source.write_text("int main(void) { return 0; }")
        linking = [f"-Wl,--no-as-needed,-rpath,{LIBRARIES}", LIBRARIES / "libsycl.so.8"]
        self.compile(source, "-o", program, *linking)
        self.expect(run(program), 0)
        self.expect(run(YOKE, "run", program), 125, "Yoke serves oneAPI 2025.3")

    def test_one_that_is_opened_late_lists_no_device_and_is_told_once(self) -> None:
        listing = [sys.executable, "-c", LIST_PLATFORMS, LIBRARIES / "libsycl.so.8"]
        files = ["libur_adapter_native_cpu.so.0", "libyoke_gateway.so.0"]
        for result in (run(*listing, UR_ADAPTERS_FORCE_LOAD=BUILD / file) for file in files):
            self.assertEqual((result.returncode, result.stdout), (0, "0\n"), result.stderr)
            self.assertEqual(result.stderr.count("serves oneAPI 2025.3"), 1, result.stderr)


unittest.main()
