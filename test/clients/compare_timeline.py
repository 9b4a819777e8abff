#!/usr/bin/env python3
"""Checks that a timeline of profiled.cpp agrees with what that same run printed."""

import argparse
import json
import sys
from pathlib import Path

TOLERANCE = 0.05
ENQUEUES = ("urEnqueueKernelLaunch", "urEnqueueKernelLaunchWithArgsExp", "urEnqueueUSMMemcpy")


def compare(timeline: Path, output: str) -> bool:
    """Compares each duration, and each start as counted from the first. Prints a table.

    A command must also lie, on the host's clock, between its submission and the wait for it.
    """
    events = json.loads(timeline.read_text("utf-8"))
    slices = sorted((event for event in events if event["ph"] == "X"), key=lambda e: e["ts"])
    commands = [event for event in slices if event.get("cat") in ("kernel", "copy")]
    calls = [event for event in slices if event["name"] in ENQUEUES]
    waits = [event for event in slices if event["name"] == "urQueueFinish"]
    rows = [line.split(" ", 3)[1:] for line in output.splitlines() if line.startswith("profile ")]
    if not rows or [name for _, _, name in rows] != [command["name"] for command in commands]:
        print(f"the program ran {len(rows)} commands; the timeline has other ones: {commands}")
        return False

    all_agree = True
    print(f"{'command':20} {'own us':>12} {'timeline us':>12} {'own start':>12} {'start':>12}")
    for (start, end, name), command, call in zip(rows, commands, calls, strict=True):
        own_duration = (int(end) - int(start)) / 1000
        own_start = (int(start) - int(rows[0][0])) / 1000
        traced_start = command["ts"] - commands[0]["ts"]
        wait = next(wait for wait in waits if wait["ts"] > call["ts"])
        margin = TOLERANCE * own_duration
        agrees = (
            own_duration > 0
            and abs(command["dur"] - own_duration) <= margin
            and abs(traced_start - own_start) <= TOLERANCE * own_start
            and call["ts"] <= command["ts"]
            and command["ts"] + command["dur"] <= wait["ts"] + wait["dur"] + margin
        )
        all_agree &= agrees
        figures = (own_duration, command["dur"], own_start, traced_start)
        print(f"{name:20}", *(f"{x:12.3f}" for x in figures), "ok" if agrees else "DIFFERS")
    return all_agree


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timeline", type=Path)
    parser.add_argument("output", type=Path, help="what the program printed")
    options = parser.parse_args()
    sys.exit(0 if compare(options.timeline, options.output.read_text("utf-8")) else 1)
