"""Other people's builds find an installed Yoke, after its prefix has been moved."""

import re
import shutil
import unittest

from optional_dependency import require_commands
from support import SOURCE, CommandTest, run

EXAMPLES = SOURCE / "examples"


class Consumers(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.install_as("moved")
        self.yoke = self.prefix / "bin" / "yoke"
        self.build = self.scratch / "build"
        self.host = {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*", "XDG_CACHE_HOME": self.scratch}

    def test_cmake_links_to_yokes_loader_and_no_other(self) -> None:
        configure = ["cmake", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-B", self.build, "-S"]
        self.expect(run(*configure, EXAMPLES), 0)
        self.expect(run("cmake", "--build", self.build), 0)
        result = run(self.build / "saxpy", **self.host, LD_LIBRARY_PATH=self.other_oneapi())
        self.expect(result, 0, "y[999999] = 1999999")

        shutil.rmtree(self.build)
        for version in ("0.99", "1"):
            project = f"project(later C)\nfind_package(yoke {version} REQUIRED)\n"
            (self.scratch / "CMakeLists.txt").write_text(project)
            self.expect(run(*configure, self.scratch), 1, "compatible")

    def test_an_installed_program_finds_the_libraries(self) -> None:
        shutil.copy(EXAMPLES / "saxpy.c", self.scratch)
        (self.scratch / "meson.build").write_text(
            "project('solver', 'c')\n"
            "executable('saxpy', 'saxpy.c', dependencies: dependency('yoke'), install: true)\n"
        )
        (self.scratch / "CMakeLists.txt").write_text(
            "project(solver C)\nfind_package(yoke REQUIRED)\nadd_executable(saxpy saxpy.c)\n"
            "target_link_libraries(saxpy yoke::yoke)\ninstall(TARGETS saxpy)\n"
        )
        modules = next(self.prefix.rglob("yoke.pc")).parent
        into = self.scratch / "installed"
        meson = ["meson", "setup", f"--prefix={into}", self.build, self.scratch]
        cmake = ["cmake", "-GNinja", f"-DCMAKE_INSTALL_PREFIX={into}", "-B", self.build, "-S"]
        for setup, found_by in [
            (meson, {"PKG_CONFIG_PATH": modules}),
            (meson, {"CMAKE_PREFIX_PATH": self.prefix}),
            ([*cmake, self.scratch], {"CMAKE_PREFIX_PATH": self.prefix}),
        ]:
            with self.subTest(tool=setup[0], found_by=found_by):
                shutil.rmtree(self.build, ignore_errors=True)
                shutil.rmtree(into, ignore_errors=True)
                self.expect(run(*setup, **found_by), 0)
                self.expect(run("ninja", "-C", self.build, "install"), 0)
                self.expect(run(into / "bin" / "saxpy", **self.host), 0, "y[999999] = 1999999")

    def test_kernels_are_embedded_again_when_an_included_file_changes(self) -> None:
        project = self.scratch / "springs"
        modules = next(self.prefix.rglob("yoke.pc")).parent
        for setup, builder in [
            (["meson", "setup", self.build, project], "ninja"),
            (["cmake", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-B", self.build, project], "make"),
        ]:
            with self.subTest(setup[0]):
                shutil.rmtree(self.build, ignore_errors=True)
                shutil.copytree(EXAMPLES / "springs", project, dirs_exist_ok=True)
                self.expect(run(*setup, PKG_CONFIG_PATH=modules), 0)
                self.expect(run(builder, "-C", self.build), 0)
                self.expect(run(self.build / "springs", **self.host), 0, "by 6, of which 1.5")
                header = project / "spring.h"
                header.write_text(header.read_text().replace("- spring.rest", "+ spring.rest"))
                self.expect(run(builder, "-C", self.build), 0)
                self.expect(run(self.build / "springs", **self.host), 0, "by 12, of which 4.5")

    def test_the_reference_is_installed(self) -> None:
        self.assertIn("yoke_for_each", (self.prefix / "share/doc/yoke/reference.md").read_text())
        for name in ("libyoke", "yoke_for_each"):
            self.expect(run("mandoc", self.prefix / "share" / "man" / "man3" / f"{name}.3"), 0)

    def test_an_adapter_from_outside_the_tree(self) -> None:
        """The commands of docs/writing-an-adapter.md."""
        modules = next(self.prefix.rglob("yoke-ur.pc")).parent
        setup = run("meson", "setup", self.build, EXAMPLES / "adapter", PKG_CONFIG_PATH=modules)
        self.expect(setup, 0)
        self.expect(run("ninja", "-C", self.build), 0)
        found = {"UR_ADAPTERS_SEARCH_PATH": self.build, "ONEAPI_DEVICE_SELECTOR": "offload:*"}
        self.expect(run(self.yoke, "info", **found), 0, "[offload:0] Heap device")

        conform = [self.yoke, "conform", "--adapter", self.build / "libur_adapter_offload.so.0"]
        result = run(*conform, "--filter", "adapter/*,transfer/*", "--verbose")
        self.expect(result, 0, " 0 failed")
        self.assertRegex(result.stdout, r"passed +transfer/fills_megabytes")
        self.expect(run(*conform, "--filter", "usm/queries"), 1, "UNSUPPORTED_FEATURE")

    def test_the_man_page_has_every_option(self) -> None:
        page = self.prefix / "share" / "man" / "man1" / "yoke.1"
        self.expect(run("mandoc", "-Tlint", "-Wwarning", page), 0)
        text = re.sub(".\b", "", run("mandoc", "-Tascii", page).stdout)
        for words in (["info"], ["run"], ["conform"], ["bench", "overhead"], ["bench", "kernels"]):
            section = text.split(f"\n   yoke {' '.join(words)}\n")[1].split("\n   yoke ")[0]
            for option in re.findall(r"--\w[\w-]*", run(self.yoke, *words, "--help").stdout):
                self.assertIn(option, section)
        self.assertIn("YOKE_KERNEL_CACHE_DIR", text)


require_commands("cmake", "make", "mandoc")
unittest.main()
