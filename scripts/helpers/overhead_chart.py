#!/usr/bin/env python3
"""Draws the ratios in CSV files of `yoke bench overhead` as an SVG chart, on standard output."""

import argparse
import csv
import math
from html import escape

COLOURS = {"peer": "#9aa0a6", "yoke": "#1a73e8"}
LEFT, PLOT_WIDTH, RIGHT, TOP, BAR, GAP = 230, 520, 60, 56, 11, 8


def read_ratios(path: str) -> dict[str, dict[str, float]]:
    """For each operation, the time of each runtime as a multiple of the driver's."""
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    times = {row["operation"]: float(row["microseconds"]) for row in rows if row["by"] == "driver"}
    ratios: dict[str, dict[str, float]] = {operation: {} for operation in times}
    for row in rows:
        if row["operation"] in times and row["by"] in COLOURS:
            # The ratio's three decimals can round to zero.
            ratio = float(row["ratio"]) or float(row["microseconds"]) / times[row["operation"]]
            ratios[row["operation"]][row["by"]] = ratio
    if not ratios:
        raise ValueError("it has no row of the raw driver")
    return ratios


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#202124") -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
        f"{escape(words)}</text>"
    )


def draw(ratios: dict[str, dict[str, float]]) -> list[str]:
    powers = [math.log10(ratio) for bars in ratios.values() for ratio in bars.values()]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))
    width, height = LEFT + PLOT_WIDTH + RIGHT, TOP + len(ratios) * (len(COLOURS) * BAR + GAP)

    def place(ratio: float) -> float:
        return LEFT + PLOT_WIDTH * (math.log10(ratio) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LEFT, 18, "Time as a multiple of the raw driver's; left is faster"),
    ]
    drawn = [name for name in COLOURS if any(name in bars for bars in ratios.values())]
    for i, name in enumerate(drawn):
        colour = COLOURS[name]
        parts.append(text(LEFT + PLOT_WIDTH - 100 + 50 * i, 18, f"■ {name}", colour=colour))
    for tick in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{place(tick):.0f} {TOP - 8}V{height}" stroke="#dadce0"/>')
        parts.append(text(place(tick), TOP - 14, f"{tick:g}", "middle"))
    for row, (operation, bars) in enumerate(ratios.items()):
        top = TOP + row * (len(COLOURS) * BAR + GAP)
        parts.append(text(LEFT - 40, top + BAR + 3, operation, "end"))
        for name, ratio in bars.items():
            y = top + list(COLOURS).index(name) * BAR
            start, end = sorted((place(1), place(ratio)))
            parts.append(
                f'<rect x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{BAR - 1}"'
                f' fill="{COLOURS[name]}"/>'
            )
            parts.append(text(end + 4, y + BAR - 2, f"{ratio:.3g}", colour=COLOURS[name]))
    return [*parts, "</svg>"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", nargs="+", help="a later file's operations replace an earlier's")
    ratios: dict[str, dict[str, float]] = {}
    for path in parser.parse_args().csv:
        try:
            ratios |= read_ratios(path)
        except KeyError as column:
            parser.error(f"{path} has no column {column}")
        except (OSError, ValueError) as error:
            parser.error(f"{path}: {error}")
    print("\n".join(draw(ratios)))


main()
