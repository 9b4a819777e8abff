#!/usr/bin/env python3
"""Writes small loop bodies, each as plain C with <tgmath.h> and as a loop, for bodies.h."""

import argparse
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

SEED = 18
TURNS = 8
BODIES_IN_A_LOOP = 80

INTEGERS = [
    *("signed char", "unsigned char", "short", "int", "unsigned", "long", "long long"),
    *("unsigned long long", "long unsigned long int", "uint16_t", "int64_t", "size_t"),
]
NUMBERS = [*INTEGERS, "float", "float", "double", "double"]
UNARY = """acosh asinh atan cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor ilogb lgamma
llrint llround log log10 log1p log2 logb lrint lround nearbyint rint round sin sinh sqrt tan tanh
tgamma trunc"""
BINARY = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"
VARIABLES = """half global local constant private kernel generic uniform read_only pipe barrier
step dot length mix min max class new delete this template namespace public operator try and not
xor export threadIdx blockDim warpSize uint float4 y0 gamma"""
HELPERS = "length distance normalize clamp mix step sign rsqrt norm select any rotate mad dim3 new"

SOURCE = """
typedef struct { double x, y, z; } double3;
struct float4 { float w; };
enum { cross = (1 + 2), degrees = cross + 1 };
""" + "".join(
    f"YOKE_FUNCTION double {name}(double x, int n) {{ return x * {index} + n; }}\n"
    for index, name in enumerate(HELPERS.split())
)

WRITTEN = [
    "if (k % 3 == 0) return; *out = 1;",
    "if (k % 3 == 0) continue; *out = 1;",
    "for (int j = 0; j < 9; j++) { if (j == k) return; *out += j; } *out = -2;",
    "for (int j = 0; j < 9; j++) { if (j == k) break; *out += j; } *out += 100;",
    "for (int j = 0; j < 9; j++) if (j == k) continue; else *out += j;",
    "int j = 0; do if (++j > k) break; while (j < 5); *out = j;",
    "int j = 0; while (1) { while (1) if (++j > k) return; else break; *out = j; }",
    "switch (k) { case 1: return; case 2: *out = 5; break; default: continue; } *out += 1;",
    "if (k > 4) goto late; *out = 3; late: *out += 1;",
    "double3 v = {1, 2, 3}; struct float4 f = {4}; *out = v.z + f.w + cross * degrees;",
    "int e; *out = frexp(k * 1.5, &e); *out += e;",
    "int e, f; *out = frexp(k, &e) + frexpf(3, &f); *out += e * f;",
    "*out = ldexp(k, 3) + scalbn(1.5F, k) + lroundf(2.5F) + lrintf(2.5F);",
    "*out = acos(k / 8.0) + asin(k / 8.0) + atanh(k / 16.0) + acos(0) + asin(1) + atanh(0);",
    "*out = sizeof(long long) + sizeof(1LL) + sizeof 1ull + sizeof(unsigned long long int);",
    "*out = sizeof(\"1ULL long long half\") + 'l';",
]


def math(chance: random.Random) -> Iterator[str]:
    calls = [(name, 1) for name in UNARY.split()] + [(name, 2) for name in BINARY.split()]
    for name, count in [*calls, *calls, *calls[-10:], *[("fma", 3)] * 8]:
        names = "abc"[:count]
        values = {"a": "k + 0.25", "b": "2.5", "c": "k * 3"}
        types = {n: chance.choice(["int", "int64_t", "uint8_t", "float", "double"]) for n in names}
        setup = "".join(f"{t} {n} = ({t})({values[n]}); " for n, t in types.items())
        call = f"{name}({', '.join(names)})"
        yield f"{setup}*out = (double){call}; *size = sizeof {call};"


def arithmetic(chance: random.Random) -> Iterator[str]:
    for _ in range(120):
        operator = chance.choice(["+", "-", "*", "/", "%", "&", "^", ">>"])
        first, second = (chance.choice(NUMBERS if operator in "+-*/" else INTEGERS) for _ in "ab")
        value = chance.choice(["k * 37 - 150", "k - 9", "k * 1000"])
        yield (
            f"{first} a = ({first})({value}); {second} b = ({second})(k + 1); "
            f"*out = (double)(a {operator} b); *size = sizeof(a {operator} b);"
        )


def literals(chance: random.Random) -> Iterator[str]:
    for suffix in ("U", "UL", "ul", "ULL", "ull", "LLU", "uLL") * 3:
        first, second = (chance.getrandbits(64) | 1 for _ in "ab")
        yield f"*out = (double)((k * {first:#x}{suffix} * {second}{suffix}) >> 55);"
    for suffix in ("", "L", "LL", "ll"):
        yield f"*out = (double)(k * -{chance.getrandbits(40)}{suffix}); *size = sizeof 7{suffix};"


def names() -> Iterator[str]:
    for name in VARIABLES.split():
        yield f"double {name} = k; {name} *= 2; *out = {name};"
    for name in HELPERS.split():
        yield f"*out = {name}(0.5, k);"


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    chance = random.Random(SEED)
    bodies = [*WRITTEN, *math(chance), *arithmetic(chance), *literals(chance), *names()]

    lines = ['#include "test/spaces/bodies.h"', "#include <stdint.h>", "#include <tgmath.h>"]
    lines += [f"YOKE_SOURCE(helpers, {SOURCE});", SOURCE]
    start = f"int k = (int)(i % {TURNS}) + 1; (void)k;"
    for number, body in enumerate(bodies):
        lines.append(
            f"static void plain_{number}(int64_t i, double *out, uint32_t *size) "
            f"{{ {start} (void)size; do {{ {body} }} while (0); }}"
        )
    lines.append("const struct body bodies[] = {")
    lines += [f"{{{quoted(body)}, plain_{number}}}," for number, body in enumerate(bodies)]
    lines.append(f"}}; const size_t body_count = {len(bodies)}, turns_of_a_body = {TURNS};")

    lines.append("yoke_status_t run_bodies(double *outs, uint32_t *sizes) { return YOKE_OK")
    numbered = iter(enumerate(bodies))
    while part := list(itertools.islice(numbered, BODIES_IN_A_LOOP)):
        lines.append(
            f"?: yoke_for_each((i, {part[0][0] * TURNS}, {(part[-1][0] + 1) * TURNS}), "
            f"(helpers, outs, sizes), {start} YOKE_GLOBAL double *out = outs + i; "
            "YOKE_GLOBAL uint32_t *size = sizes + i; (void)size;"
        )
        lines += [f"if (i / {TURNS} == {number}) {{ {body} }}" for number, body in part]
        lines.append(")")
    output.write_text("\n".join([*lines, "; }\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
