"""What each way of tracing shows."""

import json
import os
import re
import unittest

from traces import CLIENT, PROGRAMS, Event, TraceTest, read_timeline, slices, summary_row

from support import BUILD, YOKE, run

ODD_NAME = b'a"b\\c\n\x01\xff\xc3\xa9'
ODD_TEXT = 'a"b\\c\n\x01\xff\xe9'


class Lines(TraceTest):
    def test_either_switch_is_enough(self) -> None:
        line = (
            r"   ---> urDeviceGetInfo\n   <--- urDeviceGetInfo\(.hDevice = 0x\w+, "
            r".propName = UR_DEVICE_INFO_TYPE, .propSize = 4, "
            r".pPropValue = 0x\w+ \(UR_DEVICE_TYPE_CPU\), .pPropSizeRet = nullptr\) "
            r"-> UR_RESULT_SUCCESS;\n"
        )
        self.assertRegex(self.client_run("query", UR_ENABLE_LAYERS="UR_LAYER_TRACING").stderr, line)
        self.assertRegex(self.client_run("query", UR_LOG_TRACING="output:stdout").stdout, line)

    def test_silence(self) -> None:
        self.assertEqual(self.client_run("query").stderr, "")
        quiet = self.client_run("query", UR_ENABLE_LAYERS="tracing", UR_LOG_TRACING="level:error")
        self.assertEqual(quiet.stderr, "")

    def test_outputs_of_a_failed_call_are_not_read(self) -> None:
        shown = ".pPropValue = 0x8, .pPropSizeRet = 0x8) -> UR_RESULT_ERROR_INVALID_NULL_HANDLE"
        self.expect(self.client_run("refuse", UR_ENABLE_LAYERS="tracing"), 0, shown)
        self.expect(self.client_run("refuse", YOKE_TRACE="calls"), 0, shown)

    def test_the_layers_own_arguments_are_not_shown(self) -> None:
        lines = self.client_run("copy", UR_ENABLE_LAYERS="tracing", YOKE_TRACE="summary").stderr
        self.assertRegex(lines, r"urQueueCreate\(.* .pProperties = nullptr")
        self.assertRegex(lines, r"urEnqueueUSMFill\(.* .phEvent = nullptr")


class Sampling(TraceTest):
    """30,000 launches of 5 us each, unless the scenario makes some take 1 ms."""

    def timed_and_row(self, scenario: str) -> tuple[int, list[str]]:
        result = run(PROGRAMS / "short_kernels", scenario, YOKE_TRACE="summary")
        self.expect(result, 0)
        self.assertNotIn("no device times", result.stderr)
        self.assertEqual("from a sample" in result.stderr, scenario != "profiled")
        return int(result.stdout), summary_row(result.stderr, "step")[:4]

    def test_few_launches_of_a_short_kernel_are_timed_and_all_are_counted(self) -> None:
        for scenario in ("steady", "no-events"):
            timed, row = self.timed_and_row(scenario)
            self.assertIn(timed, range(300, 1000), scenario)
            self.assertEqual(row, ["30000", "150.000", "5.000", "5.000"])

    def test_profiling_and_other_adapters_time_every_event(self) -> None:
        for scenario in ("profiled", "foreign"):
            expected = (30000, ["30000", "150.000", "5.000", "5.000"])
            self.assertEqual(self.timed_and_row(scenario), expected)

    def test_a_larger_range_is_timed(self) -> None:
        self.assertEqual(
            self.timed_and_row("growing")[1], ["30000", "150.995", "5.033", "1000.000"]
        )

    def test_a_kernel_that_turns_long_is_timed_in_full_again(self) -> None:
        timed, row = self.timed_and_row("slowing")
        self.assertGreater(timed, 12000)
        self.assertAlmostEqual(float(row[1]), 15075, delta=750)


class Modes(TraceTest):
    def odd(self, mode: str, name: bytes, *arguments: str) -> str:
        program = PROGRAMS / "odd_adapter"
        result = run(program, os.fsdecode(name), *arguments, YOKE_TRACE=f"{mode}:{self.file}")
        self.expect(result, 0)
        return self.file.read_text("utf-8")

    def odd_kernels(self, name: bytes, *arguments: str) -> list[Event]:
        self.odd("timeline", name, *arguments)
        return [event for event in read_timeline(self.file) if event.get("cat") == "kernel"]

    def test_calls(self) -> None:
        heading, _, *lines = self.odd("calls", ODD_NAME).splitlines()
        self.assertRegex(heading, r"^# yoke-trace format=1 mode=calls .* pid=\d+ host=")
        self.assertEqual(len(lines), 9)
        for line in lines:
            self.assertRegex(line, r"^\d+\.\d{6} \d+ +\d+\.\d{3} ur\w+\(.* -> UR_RESULT_SUCCESS$")
        (name,) = re.findall(r'.hKernel = 0x200 \((".*")\)', lines[-1])
        self.assertEqual(json.loads(name), ODD_TEXT)
        self.assertIn(".pGlobalWorkSize = {64, 32}, .pLocalWorkSize = {16, 4}", lines[-1])
        self.assertRegex(
            lines[-1], r"with {0: \w+ = -7, 1: \w+ = 2.5, 2: unset, 3: bytes 61 62 63}"
        )

    def test_calls_in_every_form_of_launch(self) -> None:
        text = self.odd("calls", b"blur", "forms")
        self.assertNotRegex(text, r"ur\w+2026")
        _, later, carrying, refused = (line for line in text.splitlines() if "KernelLaunch" in line)
        self.assertRegex(later, r" urEnqueueKernelLaunch\(.* with {0: \w+ = -7, 1: \w+ = 2.5, ")
        for line in (later, carrying):
            self.assertIn('.hKernel = 0x200 ("blur")', line)
            self.assertIn(".pGlobalWorkSize = {64, 32}", line)
            self.assertRegex(line, r"_size = 96}\), .clusterDim = {2, 1, 1}}\), .flags = \w+_COOP")
            self.assertEqual(line.count("{"), line.count("}"))
        self.assertIn("{.hMem = 0x400, .flags = UR_MEM_FLAG_READ_ONLY}", carrying)
        self.assertIn(
            " with {4: 0x3fc00000 = 1.5, 0: pointer 0x300, 1: memory 0x400, 2: local 128 bytes, "
            "3: sampler 0x500} -> ",
            carrying,
        )
        self.assertRegex(refused, r"{.value = 0x8}.*\) -> UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT")

    def test_every_form_of_launch_is_a_kernel(self) -> None:
        summary = self.odd("summary", b"blur", "forms")
        row = ["3", "6000.000", "2000000.000", "2000000.000", "16x4"]
        self.assertEqual(summary_row(summary, "blur"), row)
        self.assertEqual(summary_row(summary, "urEnqueueKernelLaunch")[0], "2")
        self.assertEqual(summary_row(summary, "urEnqueueKernelLaunchWithArgsExp")[4], "1")
        self.assertEqual(
            [(e["name"], e["dur"], e["args"]) for e in self.odd_kernels(b"blur", "forms")],
            [("blur", 2e6, {"global": "64x32", "group": "16x4"})] * 3,
        )
        self.check_tracks_and_arrows(read_timeline(self.file))

    def test_host_tasks_registration_and_reusable_events(self) -> None:
        seen = "1 reference, no time\n1 reference, a time\n"
        self.assertEqual(self.client_run("later").stdout, seen)
        result = self.client_run("later", YOKE_TRACE="summary", YOKE_VALIDATE="1")
        self.assertEqual(result.stdout, seen)
        self.assertNotIn("VALIDATION", result.stderr)
        self.assertEqual(summary_row(result.stderr, "HostTaskExp")[0], "1")
        self.assertEqual(summary_row(result.stderr, "host"), ["1", "4096", "0"])
        self.assertIn("no device times: 4\n", result.stderr)

    def test_a_graphs_runs_are_timed_and_its_captured_commands_are_not(self) -> None:
        result = self.client_run("capture", YOKE_TRACE="summary", YOKE_VALIDATE="1")
        self.assertEqual(summary_row(result.stderr, "GraphExp")[0], "2")
        self.assertNotRegex(result.stderr, "VALIDATION|no device times| HostTaskExp| EventsWait")

    def test_summary_of_kernels(self) -> None:
        summary = self.odd("summary", b"blur")
        row = ["2", "4000.000", "2000000.000", "2000000.000", "16x4"]
        self.assertEqual(summary_row(summary, "blur"), row)
        self.assertIn("no device times: 2\n", summary)

    def test_summary_of_copies(self) -> None:
        self.check_summary_of_copies()

    def test_summary_of_every_kind_of_transfer(self) -> None:
        summary = self.trace(
            "summary",
            "transfer",
            UR_ADAPTERS_FORCE_LOAD=BUILD / "libur_adapter_cuda.so.0",
            LD_LIBRARY_PATH=BUILD / "test/drivers/cuda",
        )
        for name, sizes in {
            "fill device": [1, 128],
            "copy host to device": [2, 16, 64],
            "copy device to device": [4, 16, 64],
            "copy device to host": [8, 16, 64],
            "copy device to shared": [256],
        }.items():
            row = summary_row(summary, name)
            self.assertEqual((int(row[0]), int(row[4])), (len(sizes), sum(sizes)), name)
        self.assertEqual(summary_row(summary, "shared"), ["1", "1024", "0"])
        self.assertEqual(summary_row(summary, "all"), ["2", "3072", "0"])

    def test_timeline_of_copies(self) -> None:
        self.check_timeline_of_copies()

    def test_failures(self) -> None:
        self.assertEqual(summary_row(self.trace("summary", "refuse"), "urDeviceGetInfo")[4], "1")
        (call,) = (event for event in self.timeline("refuse") if event["name"] == "urDeviceGetInfo")
        self.assertEqual(call["args"], {"result": "UR_RESULT_ERROR_INVALID_NULL_HANDLE"})

    def test_any_name_stays_text(self) -> None:
        self.assertEqual(self.odd_kernels(ODD_NAME)[0]["name"], ODD_TEXT)
        for length in (5000, 100000):
            self.assertEqual(self.odd_kernels(b"k" * length)[1]["name"], "k" * length)

    def test_device_times_are_on_the_hosts_clock(self) -> None:
        for arguments in ((), ("no-clock",)):
            first, second = self.odd_kernels(b"blur", *arguments)
            events = read_timeline(self.file)
            self.check_tracks_and_arrows(events)
            call = next(event for event in events if event["name"] == "urEnqueueKernelLaunch")
            self.assertAlmostEqual(first["ts"] - call["ts"], 5000, delta=call["dur"] + 100)
            self.assertEqual((first["dur"], second["dur"]), (2e6, 2e6))
            self.assertEqual(first["args"], {"global": "64x32", "group": "16x4"})
            self.assertEqual(events[-1]["args"], {"untimed": 2})

    def test_threads(self) -> None:
        events = self.timeline("threads", "1000")
        self.check_tracks_and_arrows(events)
        self.assertEqual(slices(events)["EventsWait"], 4000)
        self.assertEqual(len({event["tid"] for event in events if event["ph"] == "s"}), 4)
        summary = self.trace("summary", "threads", "1000")
        self.assertEqual(summary_row(summary, "urEnqueueEventsWait")[0], "4000")
        self.assertEqual(summary_row(summary, "EventsWait")[0], "4000")

    def test_the_program_sees_no_difference(self) -> None:
        self.check_no_difference()

    def test_validation_behind_it_sees_no_mistake(self) -> None:
        self.assertEqual(slices(self.timeline("copy", YOKE_VALIDATE="1"))["fill device"], 1)

    def test_the_layers_references_hide_no_mistake(self) -> None:
        for validates in ("0", "1"):
            result = self.client_run("released", YOKE_TRACE="summary", YOKE_VALIDATE=validates)
            self.assertEqual(result.stdout, "refused\nrefused\n")

    def test_exit_without_teardown(self) -> None:
        self.check_exit_without_teardown()

    def test_memory_is_bounded(self) -> None:
        for mode in ("summary", "timeline"):
            few, many = (
                self.client_run(
                    "memory",
                    count,
                    YOKE_TRACE=f"{mode}:/dev/null",
                    ASAN_OPTIONS="quarantine_size_mb=0",
                )
                for count in ("20000", "300000")
            )
            self.assertLess(int(many.stdout) - int(few.stdout), 16384, "KiB")

    def test_switches(self) -> None:
        for value in (" Summary ", "1"):
            self.expect(self.client_run("query", YOKE_TRACE=value), 0, "mode=summary")
        self.assertEqual(self.client_run("query", YOKE_TRACE="off").stderr, "")
        self.expect(self.client_run("query", YOKE_TRACE="flame"), 0, "YOKE_TRACE", '"flame"')
        self.expect(run(YOKE, "run", "--trace", CLIENT, "query", **self.adapter), 0, "mode=summary")
        self.expect(run(YOKE, "run", "--trace=calls", CLIENT, "query", **self.adapter), 0, "=calls")
        self.expect(run(YOKE, "run", "--trace=flame", CLIENT), 2, '"flame"', "timeline")


if __name__ == "__main__":
    unittest.main()
