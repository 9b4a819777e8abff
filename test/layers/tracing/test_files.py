"""Where a trace goes, and what is left of it when things go wrong."""

import json
import os
import signal
import socket
import subprocess
import unittest

from traces import CLIENT, TraceTest, read_timeline, slices, summary_row

from support import Result, environment, run

MODES = ("calls", "summary", "timeline")


class Files(TraceTest):
    def shell(self, script: str, trace: str) -> Result:
        """Runs the script in the scratch folder, with the client as $0."""
        command = f'cd "$1" && {script}'
        return run("sh", "-c", command, CLIENT, self.scratch, YOKE_TRACE=trace, **self.adapter)

    def queries_by_file(self) -> list[int]:
        timelines = map(read_timeline, self.scratch.glob("*.json"))
        return sorted(slices(events)["urDeviceGetInfo"] for events in timelines)

    def test_a_timeline_with_no_name_says_where_it_is(self) -> None:
        result = self.shell('"$0" query', "timeline")
        (file,) = self.scratch.glob("yoke-timeline-*.json")
        self.expect(result, 0, file.name)

    def test_process_and_rank(self) -> None:
        ranks = [
            "RANK",
            "HOROVOD_RANK",
            "OMPI_COMM_WORLD_RANK",
            "MV2_COMM_WORLD_RANK",
            "PMIX_RANK",
            "PMI_RANK",
            "FLUX_TASK_RANK",
            "JSM_NAMESPACE_RANK",
            "PALS_RANKID",
            "SLURM_PROCID",
        ]
        for first in range(len(ranks)):
            given = {name: str(rank + 10) for rank, name in enumerate(ranks) if rank >= first}
            self.client_run("query", YOKE_TRACE=f"timeline:{self.scratch}/%r-%p-%%", **given)
            (file,) = self.scratch.glob(f"{first + 10}-*")
            heading, process, *_ = read_timeline(file)
            self.assertEqual(file.name, f"{first + 10}-{heading['pid']}-%")
            self.assertEqual((heading["args"]["format"], heading["args"]["rank"]), (1, first + 10))
            name = f"client, rank {first + 10} on {socket.gethostname()}"
            self.assertEqual(process["args"]["name"], name)

    def test_ranks_that_know_nothing_of_each_other_get_a_file_each(self) -> None:
        for rank in range(3):
            self.client_run("query", YOKE_TRACE=f"timeline:{self.file}", PMI_RANK=str(rank))
        ranks = {f.name: read_timeline(f)[0]["args"]["rank"] for f in self.scratch.iterdir()}
        self.assertEqual(ranks, {"trace.json": 0, "trace.rank1.json": 1, "trace.rank2.json": 2})
        piped = self.client_run("query", YOKE_TRACE="calls:/dev/stdout", PMI_RANK="1")
        self.expect(piped, 0, "rank=1")

    def test_a_new_run_replaces_the_file(self) -> None:
        for count in (2000, 1):
            self.shell(f'"$0" query {count}; true', "timeline:trace.json")
            self.assertEqual(self.queries_by_file(), [count])

    def test_a_scripts_children_keep_their_traces(self) -> None:
        script = '"$0" query 1; "$0" query 2000 & "$0" query 3000; wait'
        self.expect(self.shell(script, "timeline:trace.json"), 0, "writes its trace to trace.")
        self.assertEqual(self.queries_by_file(), [1, 2000, 3000])
        self.shell('"$0" query 1; "$0" query 2; true', "summary:summary.txt")
        summaries = (file.read_text() for file in self.scratch.glob("summary*.txt"))
        counts = {summary_row(summary, "urDeviceGetInfo")[0] for summary in summaries}
        self.assertEqual(counts, {"1", "2"})

    def test_a_forked_child_leaves_the_file_alone(self) -> None:
        counts = slices(self.timeline("fork", "5", ASAN_OPTIONS="detect_leaks=0"))
        self.assertEqual((counts["urDeviceGetInfo"], counts["urDeviceRetain"]), (10, 0))

    def test_a_second_init_continues_the_file(self) -> None:
        self.assertEqual(slices(self.timeline("twice", "1000"))["urDeviceGetInfo"], 2000)
        self.assertEqual(self.trace("calls", "twice").count("urDeviceGetInfo("), 2)

    def test_a_crash_loses_no_call(self) -> None:
        for count in (3, 5000):
            result = self.client_run("crash", str(count), YOKE_TRACE=f"timeline:{self.file}")
            self.expect(result, -signal.SIGKILL)
            counts = slices(read_timeline(self.file, cut_short=True))
            self.assertEqual((counts["urDeviceGetInfo"], counts["fill device"]), (count, 1))
        self.client_run("crash", "50", YOKE_TRACE=f"calls:{self.file}")
        self.assertEqual(self.file.read_text().count("urDeviceGetInfo("), 50)

    def test_a_crash_loses_no_command_that_a_device_wait_has_ended(self) -> None:
        result = self.client_run("later", "0", YOKE_TRACE=f"timeline:{self.file}")
        self.expect(result, -signal.SIGKILL)
        counts = slices(read_timeline(self.file, cut_short=True))
        self.assertEqual((counts["urDeviceWaitExp"], counts["HostTaskExp"]), (1, 1))

    def test_a_crash_leaves_each_line_whole_and_once(self) -> None:
        for count in range(2000, 4000, 100):
            result = self.client_run("busy_crash", str(count), YOKE_TRACE=f"timeline:{self.file}")
            self.expect(result, -signal.SIGKILL)
            events = read_timeline(self.file, cut_short=True)
            calls = [(e["tid"], e["ts"]) for e in events if e["name"] == "urDeviceGetInfo"]
            self.assertEqual(len(set(calls)), len(calls))
            self.assertEqual(sum(thread == events[0]["pid"] for thread, _ in calls), count)

    def test_a_crash_loses_no_call_of_a_pipe(self) -> None:
        result = self.client_run("crash", "2000", YOKE_TRACE="timeline:/dev/stdout")
        self.file.write_text(result.stdout)
        self.assertEqual(slices(read_timeline(self.file, cut_short=True))["urDeviceGetInfo"], 2000)

    def test_a_pipe(self) -> None:
        result = self.client_run("query", "2000", YOKE_TRACE="timeline:/dev/stdout")
        self.assertEqual(slices(json.loads(result.stdout))["urDeviceGetInfo"], 2000)

    def test_the_programs_own_output_is_not_truncated(self) -> None:
        self.shell('(echo before; "$0" query) > out', "calls:/dev/stdout")
        self.assertRegex((self.scratch / "out").read_text(), r"\Abefore\n# yoke-trace")

    def expect_one_report(self, result: Result, cause: str) -> None:
        self.expect(result, 0, "cannot write the trace", cause)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)

    def test_an_unwritable_file(self) -> None:
        os.mkfifo(self.scratch / "unread")
        for mode in MODES:
            for name, cause in (
                (self.scratch / "missing" / "trace", "No such file"),
                (self.scratch, "Is a directory"),
                (self.scratch / "unread", "No such device"),
                ("/dev/full", "No space left"),
            ):
                result = self.client_run("twice", "2000", YOKE_TRACE=f"{mode}:{name}")
                self.expect_one_report(result, cause)

    def test_a_file_that_fills_up(self) -> None:
        for mode in ("calls", "timeline"):
            result = self.shell('ulimit -f 400; "$0" query 20000', f"{mode}:trace.json")
            self.expect_one_report(result, "File too large")
        self.assertGreater(self.queries_by_file()[0], 1000)

    def test_a_file_that_is_cut_short(self) -> None:
        for mode in MODES:
            result = self.client_run("cut", "2000", YOKE_TRACE=f"{mode}:{self.file}")
            self.expect_one_report(result, "cut the file short")
            self.assertEqual(self.file.read_text(), "")

    def test_a_reader_that_goes_away(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        variables = environment(YOKE_TRACE="calls", UR_ENABLE_LAYERS="tracing", **self.adapter)
        self.assertEqual(subprocess.call([CLIENT, "query"], env=variables, stderr=writer), 0)
        os.close(writer)


if __name__ == "__main__":
    unittest.main()
