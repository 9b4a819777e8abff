"""The layers under a libsycl that has its own loader, and so reaches them through the gateway."""

import re
import unittest
from pathlib import Path

from oneapi import NEWEST, SPIRV, build
from support import BUILD, YOKE, CommandTest, Result, run

SOURCE = Path(__file__).parent / "validation" / "mistakes.cpp"
PROGRAM = BUILD / "test" / "layers" / "mistakes_behind_gateway"


def yoke_run(*arguments: str | Path, **variables: str | Path) -> Result:
    return run(YOKE, "run", *arguments, OCL_ICD_VENDORS=NEWEST.cpu_driver, **variables)


def place_of(code: str) -> str:
    lines = SOURCE.read_text().splitlines()
    return f"mistakes.cpp:{next(i for i, line in enumerate(lines, 1) if code in line)})"


class Validation(CommandTest):
    def test_a_correct_program_gets_no_report(self) -> None:
        result = yoke_run("--validate", PROGRAM)
        self.assertEqual((result.stdout, result.stderr), ("done\n", ""))

    def test_only_yokes_layer_answers_to_the_variable(self) -> None:
        """oneAPI's would refuse the correct program's empty prefetch, and hang on the list."""
        full = {"UR_ENABLE_LAYERS": "UR_LAYER_FULL_VALIDATION;UR_LAYER_LEAK_CHECKING"}
        result = yoke_run(PROGRAM, **full)
        self.assertEqual((result.stdout, result.stderr), ("done\n", ""))
        self.assertEqual(yoke_run(PROGRAM, "wrong", **full).stderr.count("leaks at"), 1)

    def test_reports_give_source_lines(self) -> None:
        self.expect(
            yoke_run("--validate", PROGRAM, "wrong"),
            0,
            "urEnqueueKernelLaunchWithArgsExp: argument 1 points into 400 bytes of device USM",
            f"called in capture_freed_pointer ({place_of('single_task')}",
            f"by urUSMFree in capture_freed_pointer ({place_of('free(freed')}",
            "3 leaks at urLoaderTearDown",
            f"in leak_memory ({place_of('malloc_device(1000')}",
        )

    def test_no_site_is_in_the_gateway(self) -> None:
        result = yoke_run("--validate", PROGRAM, "keep_adapters")
        self.assertRegex(result.stderr, rf"adapter, made by urAdapterGet in .*\({PROGRAM.name}\+")


class Tracing(CommandTest):
    def test_each_call_has_its_lines_once(self) -> None:
        log = {"UR_LOG_TRACING": "level:info;output:stdout"}
        for switch in (
            {"SYCL_UR_TRACE": "2"},
            {"UR_ENABLE_LAYERS": "UR_LAYER_TRACING"},
            {"UR_ENABLE_LAYERS": "UR_LAYER_TRACING"} | log,
            {"UR_ENABLE_LAYERS": "tracing"} | log,
            log,
        ):
            result = yoke_run(PROGRAM, **switch)
            self.assertEqual((result.stdout + result.stderr).count("-> urUSMFree\n"), 1, switch)

    def test_a_subscriber_gets_each_call_once(self) -> None:
        result = yoke_run(
            PROGRAM,
            UR_ENABLE_LAYERS="UR_LAYER_TRACING",
            XPTI_TRACE_ENABLE="1",
            XPTI_FRAMEWORK_DISPATCHER="libxptifw.so",
            XPTI_SUBSCRIBERS="libsycl_ur_trace_collector.so",
            SYCL_TRACE_UR_ENABLE="1",
            SYCL_TRACE_PRINT_FORMAT="compact",
            LD_LIBRARY_PATH=NEWEST.folder / "lib",
        )
        self.assertEqual((result.stdout.count("urUSMFree("), result.stderr), (1, ""))

    def test_a_trace_lasts_until_libsycls_last_call(self) -> None:
        calls = re.findall(r" (ur\w+)\(", yoke_run("--trace=calls", PROGRAM).stderr)
        self.assertEqual(calls[-1], "urAdapterRelease")


build(SOURCE, PROGRAM, targets=(SPIRV,), release=NEWEST)
unittest.main()
