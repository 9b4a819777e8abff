"""Runs the traced programs, and reads what they write."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from support import BUILD, CommandTest, Result, run

PROGRAMS = BUILD / "test" / "layers" / "tracing"
CLIENT = PROGRAMS / "client"
HOST_ADAPTER = BUILD / "libur_adapter_native_cpu.so.0"
MEBIBYTE = 1 << 20

Event = dict[str, Any]


def read_timeline(path: Path, *, cut_short: bool = False) -> list[Event]:
    text = path.read_text("utf-8")
    events: list[Event] = json.loads(text.rstrip().removesuffix(",") + "]" if cut_short else text)
    return events


def slices(events: list[Event]) -> Counter[str]:
    return Counter(event["name"] for event in events if event["ph"] == "X")


def summary_row(summary: str, name: str) -> list[str]:
    """The columns before the name."""
    (row,) = re.findall(rf"^(.*\S)  {re.escape(name)}$", summary, re.MULTILINE)
    return str(row).split()


class TraceTest(CommandTest):
    adapter: dict[str, str | Path] = {"UR_ADAPTERS_FORCE_LOAD": HOST_ADAPTER}

    def setUp(self) -> None:
        super().setUp()
        self.file = self.scratch / "trace.json"

    def client_run(self, *arguments: str, **variables: str | Path) -> Result:
        return run(CLIENT, *arguments, **self.adapter | variables)

    def trace(self, mode: str, *arguments: str, **variables: str | Path) -> str:
        result = self.client_run(*arguments, YOKE_TRACE=f"{mode}:{self.file}", **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return self.file.read_text("utf-8")

    def timeline(self, *arguments: str, **variables: str | Path) -> list[Event]:
        self.trace("timeline", *arguments, **variables)
        return read_timeline(self.file)

    def check_tracks_and_arrows(self, events: list[Event]) -> None:
        """Each command is on a named track, overlaps no other, and has an arrow from its call."""
        names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        spans = sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["tid"], e["ts"]))
        commands = [span for span in spans if "cat" in span]
        for span in spans:
            self.assertRegex(names[span["tid"]], "^queue " if "cat" in span else "^host thread")
        for earlier, later in zip(commands, commands[1:], strict=False):
            if earlier["tid"] == later["tid"]:
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"] + 1e-4)
        tails = {event["id"]: event for event in events if event["ph"] == "s"}
        heads = [event for event in events if event["ph"] == "f"]
        self.assertEqual(len(tails), len(commands))
        self.assertEqual(
            sorted((head["tid"], head["ts"]) for head in heads),
            [(command["tid"], command["ts"]) for command in commands],
        )
        calls = {(s["tid"], round(s["ts"] * 1000)) for s in spans if "urEnqueue" in s["name"]}
        for head in heads:
            tail = tails[head["id"]]
            self.assertIn((tail["tid"], round(tail["ts"] * 1000) - 1), calls)
            self.assertLessEqual(tail["ts"], head["ts"])

    def check_summary_of_copies(self) -> None:
        summary = self.trace("summary", "copy")
        self.assertRegex(summary, r"\A# yoke-trace format=1 mode=summary ")
        for name, count, size in (
            ("copy host to device", 2, 2 * MEBIBYTE),
            ("copy device to device", 1, MEBIBYTE // 2),
            ("copy device to host", 1, MEBIBYTE // 4),
            ("fill device", 1, MEBIBYTE),
        ):
            row = summary_row(summary, name)
            self.assertEqual((int(row[0]), int(row[4])), (count, size))
            self.assertAlmostEqual(float(row[5]), size / count / float(row[2]) / 1000, delta=0.05)
        self.assertEqual(summary_row(summary, "urEnqueueUSMMemcpy")[0], "4")
        self.assertEqual(summary_row(summary, "host"), ["1", str(MEBIBYTE), "0"])
        self.assertEqual(summary_row(summary, "all"), ["3", str(3 * MEBIBYTE), "0"])

    def check_timeline_of_copies(self) -> None:
        events = self.timeline("copy")
        self.check_tracks_and_arrows(events)
        self.assertEqual(slices(events)["copy host to device"], 2)
        (finish,) = (event for event in events if event["name"] == "urQueueFinish")
        (last,) = (event for event in events if event["name"] == "copy device to host")
        self.assertEqual(last["args"], {"bytes": MEBIBYTE // 4})
        self.assertGreater(last["dur"], 0)
        self.assertLess(last["ts"] + last["dur"], finish["ts"] + finish["dur"] + 1000)

    def check_no_difference(self) -> None:
        plain = self.client_run("introspect")
        self.expect(plain, 0, "flags 0;", "no time\nflags 2;", "profiling 0, a time")
        for mode in ("summary", "timeline"):
            traced = self.client_run("introspect", YOKE_TRACE=f"{mode}:{self.file}")
            self.assertEqual(traced.stdout, plain.stdout)

    def check_exit_without_teardown(self) -> None:
        leaks = {"ASAN_OPTIONS": "detect_leaks=0"}
        summary = self.trace("summary", "leave", **leaks)
        self.assertEqual(summary_row(summary, "copy host to host")[0], "1")
        self.assertEqual(slices(self.timeline("leave", **leaks))["copy host to host"], 1)
