"""Builds programs against the libyoke of the build folder, as a user would."""

from pathlib import Path

from support import BUILD, SOURCE, CommandTest, run

HERE = Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
HOST = {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*", "YOKE_KERNEL_CACHE_DIR": BUILD / "kernel_cache"}


class ProgramTest(CommandTest):
    def build(self, compiler: str, source: Path, *options: str) -> Path:
        program = self.scratch / source.stem
        includes = [f"-I{SOURCE / 'include'}", f"-I{BUILD / 'scripts'}"]
        libraries = [f"-L{BUILD / 'spaces'}", f"-Wl,-rpath,{BUILD / 'spaces'}:{BUILD}", "-lyoke"]
        command = [compiler, *STRICT, *options, *includes, source, "-o", program, *libraries, "-lm"]
        self.expect(run(*command), 0)
        return program
