"""The validation layer's switches, settings and leak list, and its silence on correct programs."""

import json
import os
import re
import unittest
from pathlib import Path

from support import BUILD, YOKE, CommandTest, Result, run

CLIENT = BUILD / "test" / "layers" / "validation" / "client"
SUITE = BUILD / "test" / "conformance" / "yoke-conformance"
HOST = BUILD / "libur_adapter_native_cpu.so.0"
CACHE = BUILD / "kernel_cache"
# One mistake for each part of the layer. The host adapter survives them all.
REPORTS = {
    "UR_LAYER_PARAMETER_VALIDATION": "urEnqueueUSMPrefetch: invalid arguments: size == 0",
    "UR_LAYER_BOUNDS_CHECKING": "urEnqueueMemBufferRead: hBuffer: 16 bytes",
    "UR_LAYER_LIFETIME_VALIDATION": "urQueueRelease: hQueue: the queue has been released",
    "UR_LAYER_LEAK_CHECKING": "8 leaks at urLoaderTearDown",
}
MISTAKES = ("prefetch_nothing", "overrun", "release_twice", "leak")
TOPICS = Path(__file__).resolve().parents[2] / "conformance" / "topics"
# Conformance tests that make mistakes on purpose, beside those that expect a refusal themselves.
WRONG_ON_PURPOSE = "mistakes/|handles/|waiting_run/|own_last_error|from_exit_handlers"


def tests_that_expect_refusals() -> set[str]:
    sources = "".join(path.read_text() for path in TOPICS.glob("*.c"))
    tests = re.findall(r"^\w*TEST\((\w+)\) \{$(.*?)^\}", sources, re.MULTILINE | re.DOTALL)
    return {name for name, body in tests if re.search(r"REFUSED\w*\((?!UNSUPPORTED)", body)}


def client(*steps: str, **variables: str | Path) -> Result:
    # What the client leaks is meant.
    fixed: dict[str, str | Path] = {
        "UR_ADAPTERS_FORCE_LOAD": HOST,
        "LSAN_OPTIONS": "detect_leaks=0",
    }
    return run(CLIENT, *steps, **(fixed | variables))


def headlines(result: Result) -> list[str]:
    return re.findall(r"<VALIDATION>\[\w+\]: (.*)", result.stderr)


class Switches(CommandTest):
    def expect_reports(self, result: Result, *starts: str) -> None:
        self.expect(result, 0, "done")
        found = headlines(result)
        self.assertEqual(len(found), len(starts), result.stderr)
        for line, start in zip(found, starts, strict=True):
            self.assertTrue(line.startswith(start), line)

    def test_off_by_default(self) -> None:
        self.expect_reports(client(*MISTAKES))

    def test_each_name_switches_on_its_own_part(self) -> None:
        for name, report in REPORTS.items():
            self.expect_reports(client(*MISTAKES, UR_ENABLE_LAYERS=name), report)
            self.expect_reports(client(*MISTAKES, name), report)

    def test_ways_to_switch_on_everything(self) -> None:
        for result in (
            client(*MISTAKES, YOKE_VALIDATE="1"),
            client(*MISTAKES, "UR_LAYER_FULL_VALIDATION"),
            client(*MISTAKES, UR_ENABLE_LAYERS="UR_LAYER_FULL_VALIDATION"),
            client(*MISTAKES, UR_ENABLE_LAYERS=";".join(REPORTS)),
        ):
            self.expect_reports(result, *REPORTS.values())

    def test_yoke_run(self) -> None:
        result = run(YOKE, "run", "--validate", CLIENT, "overrun", UR_ADAPTERS_FORCE_LOAD=HOST)
        self.expect_reports(result, REPORTS["UR_LAYER_BOUNDS_CHECKING"])

    def test_missing_layer_is_named_and_the_rest_work(self) -> None:
        result = client("overrun", UR_ENABLE_LAYERS="UR_LAYER_MSAN;UR_LAYER_BOUNDS_CHECKING;typo")
        self.expect(result, 0, 'no layer "UR_LAYER_MSAN"', 'no layer "typo"', "hBuffer: 16 bytes")

    def test_leaks_are_grouped_largest_first(self) -> None:
        lines = client("leak", YOKE_VALIDATE="1").stderr.splitlines()
        self.assertEqual(
            [line.partition(" (client+0x")[0].strip() for line in lines],
            [
                "<VALIDATION>[ERROR]: 8 leaks at urLoaderTearDown",
                "3 x device USM, 3000 bytes in all, made by urUSMDeviceAlloc in leak",
                "1 x buffer, 256 bytes, made by urMemBufferCreate in leak",
                "1 x host USM, 24 bytes, made by urUSMHostAlloc in leak",
                "3 x event, made by urEnqueueEventsWait in leak",
            ],
        )

    def test_leaks_are_listed_at_exit_with_no_teardown(self) -> None:
        result = client("exit_early", YOKE_VALIDATE="1")
        self.expect(result, 0, "3 leaks at exit", "1 x queue, made by urQueueCreate in open_all")
        self.expect(result, 0, "[WARNING]: 3 leaks", "this may be harmless")

    def test_leaks_are_listed_once_and_not_by_a_child(self) -> None:
        result = client("leak", "exit_in_child", "restart", YOKE_VALIDATE="1")
        self.expect_reports(result, "8 leaks")

    def test_stacks(self) -> None:
        self.assertNotIn("from main", client("leak", YOKE_VALIDATE="1").stderr)
        result = client("leak", YOKE_VALIDATE="1", YOKE_VALIDATE_STACKS="yes")
        self.assertRegex(result.stderr, r"urUSMHostAlloc in leak \(.*\)\n +from main \(")

    def test_any_report_can_fail_the_run(self) -> None:
        fatal = {"YOKE_VALIDATE": "1", "YOKE_VALIDATE_FATAL": "1"}
        self.expect_reports(client(**fatal))
        for mistake in (*MISTAKES, "exit_early"):
            self.expect(client(mistake, UR_LOG_VALIDATION="quiet", **fatal), 99, "<VALIDATION>")

    def test_strictness(self) -> None:
        result = client("prefetch_nothing", YOKE_VALIDATE="1", YOKE_VALIDATE_STRICT="off")
        self.expect_reports(result)
        self.expect(result, 0, "prefetch_nothing: accepted")

    def test_only_a_callback_in_sycl_ends_strictness(self) -> None:
        static = CLIENT.with_name("static_sycl_client")
        for start in ("callback", "init_with_callback"):
            steps = ("UR_LAYER_FULL_VALIDATION", start, "prefetch_nothing", "overrun")
            self.expect(client(*steps), 0, "prefetch_nothing: refused")
            result = run(static, *steps, UR_ADAPTERS_FORCE_LOAD=HOST)
            self.expect_reports(result, REPORTS["UR_LAYER_BOUNDS_CHECKING"])

    def test_libyoke_marks_what_it_keeps_and_nothing_else(self) -> None:
        program = CLIENT.with_name("with_libyoke")
        variables = {
            "YOKE_VALIDATE": "1",
            "ONEAPI_DEVICE_SELECTOR": "cuda:0",
            "LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"],
            "YOKE_KERNEL_CACHE_DIR": str(CACHE),
        }
        result = run(program, timeout=120, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        result = run(program, "leak", timeout=120, **variables)
        self.expect(result, 0, "1 leak at exit", "1 x device USM, 100 bytes", " in main (")

    def test_handle_of_another_adapter(self) -> None:
        result = client(
            "mix_adapters",
            YOKE_VALIDATE="1",
            UR_ADAPTERS_FORCE_LOAD=f"{HOST},cuda",
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
        )
        self.expect_reports(result, "urQueueCreate: hDevice belongs to another adapter than hCont")

    def test_benchmark_has_a_row_for_each_case(self) -> None:
        options = ("--device", "host", "--rounds", "1", "--calls", "10", "--json")
        result = run("env", "-C", "/", YOKE, "bench", "layers", *options, TMPDIR=self.scratch)
        self.expect(result, 0)
        self.assertEqual(result.stderr, "")
        self.assertEqual(len(json.loads(result.stdout)["results"]), 16)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_registered_memory_and_reusable_events_can_leak(self) -> None:
        self.expect(
            client("leak_in_later_ways", YOKE_VALIDATE="1"),
            0,
            "2 leaks at urLoaderTearDown",
            "1 x registered host memory, 4096 bytes, made by urUSMHostAllocRegisterExp in leak_in_",
            "1 x event, made by urEventCreateExp in leak_in_later_ways",
        )

    def test_leaks_of_bindless_images(self) -> None:
        self.expect(
            client(
                "leak_images",
                YOKE_VALIDATE="1",
                UR_ADAPTERS_FORCE_LOAD=HOST.with_name("libur_adapter_cuda.so.0"),
                LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            ),
            0,
            "2 leaks at urLoaderTearDown",
            "1 x image memory, made by urBindlessImagesImageAllocateExp in leak_images",
            "1 x sampled image, made by urBindlessImagesSampledImageCreateExp in leak_images",
        )


class CorrectPrograms(CommandTest):
    def expect_silence(self, *command: str | Path, **variables: str) -> None:
        log = self.scratch / "reports"
        variables.setdefault("ONEAPI_DEVICE_SELECTOR", "native_cpu:*")
        result = run(
            *command,
            YOKE_VALIDATE="1",
            UR_LOG_VALIDATION=f"output:file,{log}",
            YOKE_KERNEL_CACHE_DIR=CACHE,
            **variables,
        )
        self.assertEqual(log.read_text(), "")
        self.expect(result, 0)
        self.assertRegex(result.stdout, r"[1-9]\d* passed, 0 failed")

    def test_demo(self) -> None:
        self.expect_silence(BUILD / "examples" / "yoke-demo")

    def test_the_quarantine_gives_way_when_memory_runs_out(self) -> None:
        self.expect_silence(
            SUITE,
            "--filter=usm/running_out_of_memory",
            ONEAPI_DEVICE_SELECTOR="cuda:0",
            LD_LIBRARY_PATH=os.environ["SIMULATED_CUDA"],
            YOKE_SIM_MEMORY_MIB="64",
        )

    def test_conformance_suite(self) -> None:
        names = run(SUITE, "--list").stdout.split()
        wrong = "|".join((WRONG_ON_PURPOSE, *tests_that_expect_refusals()))
        correct = ",".join(name for name in names if not re.search(wrong, name))
        # Some check that adapters accept what the strict rules refuse.
        self.expect_silence(SUITE, "--filter", correct, YOKE_VALIDATE_STRICT="off")


unittest.main()
