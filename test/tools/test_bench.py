"""`yoke bench overhead` runs, checks its results and reports them. No time is asserted."""

import csv
import json
import os
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import YOKE, CommandTest, run

CHART = Path(__file__).parents[2] / "scripts" / "helpers" / "overhead_chart.py"
QUICK = (YOKE, "bench", "overhead", "--rounds", "1", "--bulk", "1")


class Overhead(CommandTest):
    def test_every_operation_runs_on_the_host_and_saxpy_has_a_baseline(self) -> None:
        table = self.scratch / "a table.csv"
        result = run(*QUICK, "--device", "host", "--json", "--csv", table)
        self.expect(result, 0)
        report = json.loads(result.stdout)
        self.assertTrue(report["yoke"].endswith("libur_adapter_native_cpu.so.0"))
        rows = {(row["operation"], row["by"]): row for row in report["results"]}
        self.assertIsNone(rows["launch", "yoke"]["ratio"])
        self.assertGreater(rows["launch carrying its arguments", "yoke"]["microseconds"], 0)
        self.assertEqual(rows["saxpy", "openmp"]["ratio"], 1)
        self.assertGreater(rows["saxpy", "yoke"]["gb_per_second"], 0)
        with table.open(newline="") as file:
            written = [(row["operation"], row["by"]) for row in csv.DictReader(file)]
        self.assertEqual(written, list(rows))

    def test_a_missing_baseline_is_said_and_gives_no_ratio(self) -> None:
        simulated = os.environ["SIMULATED_CUDA"]
        result = run(
            *QUICK, "--device", "cuda", "--filter", "CHAINED", "--json", LD_LIBRARY_PATH=simulated
        )
        self.expect(result, 0, "no baseline")
        self.assertEqual([row["ratio"] for row in json.loads(result.stdout)["results"]], [None])

    def test_bad_input_names_the_fault(self) -> None:
        quick = ["--device", "host", "--filter", "4 KiB"]
        for arguments, status, part in [
            (["--rounds", "0"], 2, "from 1 to 1001"),
            (["--bulk", "lots"], 2, '"lots"'),
            (["--filter", "teleport"], 2, '"teleport"'),
            (["--peer", "x"], 2, "go together"),
            ([*quick, "--csv", "/nowhere/a.csv"], 1, "cannot write /nowhere/a.csv"),
        ]:
            self.expect(run(*QUICK, *arguments), status, part)


class Sweep(CommandTest):
    def test_every_case_runs_at_two_counts_and_has_no_ratio_without_a_baseline(self) -> None:
        result = run(YOKE, "bench", "sweep", "--device", "host", "--rounds", "1", "--json")
        self.expect(result, 0, "threads that launch and wait: yoke: left out on a CPU")
        rows = json.loads(result.stdout)["results"]
        kinds = {row["operation"].split()[0].rstrip(",") for row in rows}
        self.assertLessEqual({"range", "queues", "threads", "events", "allocations", "copy"}, kinds)
        for usual, larger in zip(rows[::2], rows[1::2], strict=True):
            self.assertEqual(larger["operation"], usual["operation"])
            self.assertEqual(larger["count"], 10 * usual["count"])
        for row in rows:
            self.assertGreater(row["yoke_us"], 0, row)
            self.assertEqual((row["ratio"], row["mark"]), (None, ""))

    def test_busy_cores_and_bad_input(self) -> None:
        sweep = (YOKE, "bench", "sweep", "--device", "host", "--rounds", "1")
        self.expect(run(*sweep, "--filter", "word by word", "--busy"), 0, "cores: kept busy")
        self.expect(run(*sweep, "--filter", "teleport"), 2, '"teleport"')
        self.expect(run(*sweep, "--peer-adapter", "x"), 2, "go together")


class Start(CommandTest):
    def test_a_first_kernel_has_a_time_and_a_size(self) -> None:
        result = run(YOKE, "bench", "start", "--device", "host", "--rounds", "1", "--json")
        self.expect(result, 0)
        (row,) = json.loads(result.stdout)["results"]
        self.assertEqual((row["by"], row["ratio"], row["resident_ratio"]), ("yoke", None, None))
        self.assertGreater(min(row["milliseconds"], row["resident_mib"]), 0)

    def test_a_peer_that_is_missing_is_named(self) -> None:
        peer = ["--peer", "/nowhere/loader.so", "--peer-adapter", "x"]
        self.expect(run(YOKE, "bench", "start", "--device", "host", *peer), 1, "/nowhere/loader.so")


class Chart(CommandTest):
    def test_bars_go_to_either_side_of_the_driver(self) -> None:
        table = self.scratch / "table.csv"
        rows = ["a <b>,driver,9000,1", "a <b>,peer,18000,2", "a <b>,yoke,0.9,0.000", "c,yoke,1,"]
        table.write_text("\n".join(["operation,by,microseconds,ratio", *rows]))
        result = run(CHART, table)
        self.expect(result, 0)
        chart = ElementTree.fromstring(result.stdout)
        self.assertLessEqual({"a <b>", "2", "0.0001"}, set(chart.itertext()))
        _, peer, yoke = chart.findall("{*}rect")
        end_of_yoke = float(yoke.attrib["x"]) + float(yoke.attrib["width"])
        self.assertAlmostEqual(end_of_yoke, float(peer.attrib["x"]), delta=0.2)
        table.write_text("a,b\n1,2\n")
        self.expect(run(CHART, table), 2, "no column 'by'")


class Scale(CommandTest):
    def test_every_row_has_both_figures(self) -> None:
        quick = ["--device", "host", "--rounds", "1", "--live", "2000", "--launches", "1000"]
        result = run(YOKE, "bench", "scale", *quick, "--json")
        self.expect(result, 0)
        rows = json.loads(result.stdout)["results"]
        self.assertEqual(len(rows), 7)
        self.assertEqual(rows[-1]["then"], "2000 live")
        for row in rows[:2] + rows[3:]:  # An idle runtime may use no time at all.
            self.assertGreater(min(row["first_figure"], row["then_figure"]), 0, row)


unittest.main()
