"""`yoke run` puts a program on Yoke's loader, and is otherwise invisible."""

import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from support import LOADER, SOURCE, YOKE, CommandTest, environment, run

ON_YOKE = f"{LOADER}\n"


class Loader(CommandTest):
    def test_it_beats_an_rpath(self) -> None:
        client = self.client()
        self.expect(run(client, LD_LIBRARY_PATH=LOADER.parent), 0, str(client.parent))
        self.expect(run(YOKE, "run", "--", client), 0, ON_YOKE)

    def test_through_a_wrapper_that_sets_up_oneapi(self) -> None:
        client = self.client()
        for first_line in ("#!/bin/sh", "# no interpreter"):
            wrapper = self.script(f"{first_line}\nLD_LIBRARY_PATH={client.parent} {client}")
            self.expect(run(YOKE, "run", wrapper), 0, ON_YOKE)

    def test_address_sanitizer_starts_and_still_finds_faults(self) -> None:
        client = self.client("-fsanitize=address")
        self.expect(run(client, LD_PRELOAD=LOADER), 1, "does not come first")
        self.expect(run(YOKE, "run", client), 0, ON_YOKE)
        result = run(YOKE, "run", client, "overflow", ASAN_OPTIONS="exitcode=9")
        self.expect(result, 9, "heap-buffer-overflow")
        wrapper = self.script(f"#!/bin/sh\nASAN_OPTIONS=detect_leaks=0 {client}")
        self.expect(run(YOKE, "run", wrapper), 0, ON_YOKE)

    def test_another_release_is_told_which_one_yoke_serves(self) -> None:
        for client in (self.client(version="0.10"), self.client("-DOTHER_RELEASE")):
            self.expect(run(YOKE, "run", client), 125, "Yoke serves oneAPI 2025.3")

    def test_a_libsycl_from_before_the_loader_is_told_too(self) -> None:
        old = self.scratch / "libsycl.so.7"
        self.compile("-shared", "-x", "c", "/dev/null", f"-Wl,-soname,{old.name}", "-o", old)
        client = self.client("-Wl,--no-as-needed", str(old), f"-Wl,-rpath,{self.scratch}")
        self.expect(run(YOKE, "run", client), 125, "Yoke serves oneAPI 2025.3", old.name)


class Transparency(CommandTest):
    def test_arguments_streams_and_status(self) -> None:
        body = 'cat; printf "[%s]" "$@"; exit 42'
        result = run(YOKE, "run", "sh", "-c", body, "sh", "--help", "a b", "")
        self.assertEqual((result.stdout, result.stderr), ("typed[--help][a b][]", ""))
        self.assertEqual(result.returncode, 42)

    def test_a_signal_reaches_the_program_and_ends_it(self) -> None:
        command = [str(YOKE), "run", "sh", "-c", "echo started; exec sleep 100"]
        with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_the_program_inherits_nothing_from_the_device_search(self) -> None:
        report = ["sh", "-c", "ls /proc/$$/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"]
        result = run(YOKE, "run", "--device", "host", *report)
        self.assertEqual(result.stdout, run(*report).stdout)

    def test_other_programs_load_no_adapter_and_keep_their_preloads(self) -> None:
        maps = run(YOKE, "run", "cat", "/proc/self/maps", LD_PRELOAD="libresolv.so.2")
        self.expect(maps, 0, "libresolv")
        self.assertNotIn("libur_adapter", maps.stdout)

    def test_a_list_of_trace_modes_is_no_file_name(self) -> None:
        self.expect(run(YOKE, "run", "--trace=summary,timeline", "true"), 2, "one of calls")

    def test_a_program_that_cannot_start(self) -> None:
        self.expect(run(YOKE, "run", "no-such-program"), 127, "cannot run no-such-program")
        self.expect(run(YOKE, "run", self.scratch), 126, "Permission denied")


class EarlierChecks(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.driver = self.scratch / "drivers" / "libcuda.so.1"
        self.driver.parent.mkdir()
        simulated = Path(os.environ["SIMULATED_CUDA"].split(":")[0]) / self.driver.name
        shutil.copy(simulated, self.driver)

    def start(self, *options: str, **variables: str) -> tuple[int, bool]:
        """The status, and whether the driver was loaded."""
        result = run(
            YOKE,
            "run",
            *options,
            "true",
            LD_LIBRARY_PATH=self.driver.parent,
            LD_DEBUG="files",
            YOKE_KERNEL_CACHE_DIR=self.scratch / "cache",
            **variables,
        )
        return result.returncode, self.driver.name in result.stderr

    def test_only_the_first_run_starts_the_driver(self) -> None:
        self.assertEqual(self.start("--device=cuda:0"), (0, True))
        self.assertEqual(self.start("--device=cuda:0", SLURM_JOB_ID="7"), (0, False))
        for _ in range(2):
            self.assertEqual(self.start("--device=cuda:0", "--by-rank"), (0, True))
            self.assertEqual(self.start("--device=cuda:9"), (125, True))

    def test_a_device_that_has_gone_is_noticed(self) -> None:
        self.assertEqual(self.start("--device=cuda:1", YOKE_SIM_DEVICES="2")[0], 0)
        self.assertEqual(self.start("--device=cuda:1", YOKE_SIM_DEVICES="1")[0], 125)
        self.driver.unlink()
        self.assertEqual(self.start("--device=cuda:1", YOKE_SIM_DEVICES="2")[0], 125)

    def test_a_new_library_on_the_path_is_noticed(self) -> None:
        self.assertEqual(self.start("--device=cuda:0"), (0, True))
        self.driver.with_name("libother.so").touch()
        self.assertEqual(self.start("--device=cuda:0"), (0, True))

    def test_a_program_that_is_rebuilt_is_checked_again(self) -> None:
        cache = {"YOKE_KERNEL_CACHE_DIR": self.scratch / "cache"}
        self.expect(run(YOKE, "run", self.client(), **cache), 0, ON_YOKE)
        self.expect(run(YOKE, "run", self.client("-DOTHER_RELEASE"), **cache), 125)


class Device(CommandTest):
    def test_selectors_reach_the_program_in_strict_form(self) -> None:
        for typed, strict in [
            ("host", "native_cpu:*"),
            ("!opencl; cpu", "*:cpu;!opencl:*"),
            ("native_cpu: 0, 1", "native_cpu:0,1"),
            ("!hip:1.*,gpu; HOST:", "native_cpu:*;!hip:1.*,gpu"),
            ("!cuda", "!cuda:*"),
        ]:
            result = run(YOKE, "run", "--device", typed, "printenv", "ONEAPI_DEVICE_SELECTOR")
            self.assertEqual(result.stdout, strict + "\n", result.stderr)

    def test_by_rank_deals_out_the_selected_devices(self) -> None:
        node = {"LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"], "YOKE_SIM_DEVICES": "4"}
        show = ["--by-rank", "printenv", "ONEAPI_DEVICE_SELECTOR"]
        for options, rank, device in [
            ([], {}, "cuda:0"),
            ([], {"SLURM_LOCALID": "2"}, "cuda:2"),
            ([], {"LOCAL_RANK": "-1", "SLURM_LOCALID": "2"}, "cuda:2"),
            (["--device", "cuda:1,3"], {"OMPI_COMM_WORLD_LOCAL_RANK": "3"}, "cuda:3"),
            ([], {"ONEAPI_DEVICE_SELECTOR": "cuda:2,3", "SLURM_LOCALID": "1"}, "cuda:3"),
        ]:
            result = run(YOKE, "run", *options, *show, **node, **rank)
            self.assertEqual(result.stdout, device + "\n", result.stderr)
        self.expect(run(YOKE, "run", *show, **node, SLURM_LOCALID="first"), 125, "not a rank")

    def test_each_launcher_of_the_manual_wins_over_those_after_it(self) -> None:
        node = {"LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"], "YOKE_SIM_DEVICES": "3"}
        show = ["--by-rank", "--device=cuda", "printenv", "ONEAPI_DEVICE_SELECTOR"]
        manual = (SOURCE / "docs" / "mpi.md").read_text()
        names = re.findall(r"^\| `([A-Z0-9_]+)` \|", manual, re.MULTILINE)
        self.assertLess(
            {"FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK", "LOCAL_RANK"}, set(names)
        )
        for index, name in enumerate(names):
            ranks = dict.fromkeys(names[index:], "1") | {name: " 2"}
            result = run(YOKE, "run", *show, **node, **ranks)
            self.assertEqual(result.stdout, "cuda:2\n", f"{name}: {result.stderr}")

    def test_the_search_leaves_traces_and_logs_to_the_program(self) -> None:
        outputs = {
            "YOKE_TRACE": f"timeline:{self.scratch}/trace",
            "UR_ENABLE_LAYERS": "UR_LAYER_TRACING",
            "UR_LOG_TRACING": f"level:info;output:file,{self.scratch}/calls",
            "UR_LOG_LOADER": f"level:info;output:file,{self.scratch}/loader",
            "UR_LOG_NATIVE_CPU": "level:debug;output:stdout",
        }
        result = run(YOKE, "run", "--device=host", "--by-rank", "printenv", *outputs, **outputs)
        self.assertEqual((result.stdout.splitlines(), result.stderr), ([*outputs.values()], ""))
        self.assertEqual(list(self.scratch.iterdir()), [])
        trace = f"--trace=calls:{self.scratch}/trace"
        self.expect(run(YOKE, "run", "--device=native_cpu:7", trace, "true"), 125)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_selector_that_matches_nothing_lists_the_devices(self) -> None:
        for typed in ("native_cpu:7", "cdua:0", ""):
            result = run(YOKE, "run", "--device", typed, "echo", "ran")
            self.expect(result, 125, f'no device matches "{typed}"', "  native_cpu:0 ")
            self.assertEqual(result.stdout, "")


unittest.main()
