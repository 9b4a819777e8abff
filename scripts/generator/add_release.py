"""Writes the data of a release of oneAPI, from its ur_api.h, ur_ddi.h and sycl/version.hpp."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from description import read_api
from model import Api, Variable

DESCRIPTION = Path(__file__).resolve().parent.parent / "api"


def output_of(*command: str | Path, text: str | None = None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def tokens(declarations: str) -> list[str]:
    return re.findall(r"\w+|\S", declarations.replace("_Bool", "bool"))


def types_of(declarations: list[str]) -> list[list[str]]:
    return [tokens(declaration)[:-1] for declaration in declarations]


def declarations_of(variables: list[Variable]) -> list[str]:
    return [variable.declaration for variable in variables]


class Headers:
    def __init__(self, ddi: Path) -> None:
        self.options = ["-w", f"-I{ddi.parent}", f"-I{ddi.parent.parent}", "-include", "stdbool.h"]
        self.options += ["-include", str(ddi)]
        self.text = output_of("cc", "-E", "-P", *self.options, "-x", "c", "-", text="")
        self.bodies = dict(re.findall(r"typedef (?:struct|union) (\w+)\s*\{([^}]*)\}", self.text))

    def members(self, struct: str) -> list[str]:
        return [member for member in self.bodies[struct].split(";") if member.strip()]

    def parameters(self, function: str) -> list[str]:
        match = re.search(rf"\b{function}\(([^)]*)\)", self.text)
        return match[1].split(",") if match else []

    def values(self, names: list[str]) -> dict[str, int]:
        lines = "".join(f'printf("%lld\\n", (long long){name});' for name in names)
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "values"
            source = f"#include <stdio.h>\nint main(void) {{ {lines} }}"
            output_of("cc", *self.options, "-o", program, "-x", "c", "-", text=source)
            return dict(zip(names, map(int, output_of(program).split()), strict=True))


def slot_name(api: Api, headers: Headers, member: str) -> str:
    """The form that has the slot's parameters."""
    match = re.match(r"\s*ur_pfn(\w+)_t\s", member)
    if not match or not headers.parameters(name := "ur" + match[1]):
        return "reserved"
    for form in api.forms(name):
        if types_of(declarations_of(form.params)) == types_of(headers.parameters(name)):
            return form.name
    print(f"{name} is not described with these parameters, and stays empty", file=sys.stderr)
    return name + "?"


def read_tables(api: Api, headers: Headers) -> dict[str, list[str]]:
    tables = (tokens(member) for member in headers.members("ur_dditable_t"))
    return {
        name: [slot_name(api, headers, member) for member in headers.members(struct)]
        for struct, name in tables
    }


def check_structs(api: Api, headers: Headers) -> None:
    for name, struct in api.structs.items():
        described = [tokens(field.declaration) for field in struct.fields]
        if name in headers.bodies and described != [*map(tokens, headers.members(name))]:
            sys.exit(f"{name} is not as scripts/api has it, and a release cannot differ in that")


def read_device_queries(api: Api, headers: Headers) -> dict[str, int]:
    present = set(tokens(headers.text))
    known = {value.name: value.value for enum in api.enums.values() for value in enum.values}
    values = headers.values([name for name in known if name in present])
    changed = {name: value for name, value in values.items() if value != known[name]}
    for name in changed:
        if not name.startswith("UR_DEVICE_INFO_"):
            sys.exit(f"{name} has another value, and only device queries can be renumbered")
    return changed


def read_libsycl(version_header: Path) -> int:
    return int(re.findall(r"define __LIBSYCL_MAJOR_VERSION (\d+)", version_header.read_text())[0])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/add-release", description=__doc__)
    parser.add_argument("names", nargs="+", help="the releases with this layout, such as 2026.2")
    parser.add_argument("include", type=Path, help="the include folder of the last of them")
    parser.add_argument("--into", type=Path, default=DESCRIPTION / "releases")
    options = parser.parse_args()
    if not all(re.fullmatch(r"\d+(\.\d+)+", name) for name in options.names):
        parser.error("a release is named by numbers and dots")
    ddi = next(options.include.resolve().rglob("ur_ddi.h"), None)
    version_header = options.include / "sycl/version.hpp"
    if not ddi or not version_header.exists():
        parser.error(f"{options.include} lacks ur_ddi.h or sycl/version.hpp")

    api = read_api(sorted(DESCRIPTION.glob("*.yaml")))
    headers = Headers(ddi)
    check_structs(api, headers)
    names = ", ".join(f'"{name}"' for name in options.names)
    lines = ["# Written by scripts/add-release. Slots are in memory order.", f"names: [{names}]"]
    lines.append(f"libsycl: {read_libsycl(version_header)}")
    if queries := read_device_queries(api, headers):
        lines += ["device_queries:", *(f"  {name}: {value}" for name, value in queries.items())]
    lines.append("tables:")
    for name, slots in read_tables(api, headers).items():
        lines += [f"  {name}:", *(f"    - {slot}" for slot in slots)]
    file = options.into / f"{options.names[0]}.yaml"
    file.write_text("\n".join(lines) + "\n", "utf-8")
    # Meson lists the releases when it configures.
    if options.into == parser.get_default("into"):
        (DESCRIPTION.parent / "meson.build").touch()
    print(f"wrote {file}")


if __name__ == "__main__":
    main()
