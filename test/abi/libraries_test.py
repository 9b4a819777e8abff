"""What the libraries export and need, and that the headers stand alone."""

import re
import unittest

from elf import BUILD, dynamic_entries, exports, output_of
from release_data import RELEASES, functions_of

HEADERS = BUILD / "scripts"
LOADER = BUILD / "libur_loader.so.0"
GATEWAY = BUILD / "libyoke_gateway.so.0"
ADAPTERS = sorted(BUILD.glob("libur_adapter_*.so.0"))
GETTERS = {f"urGet{name}ProcAddrTable" for data in RELEASES.values() for name in data["tables"]}
GETTERS.add("urGetGlobalProcAddrTable")  # For a loader from before 2025.3.


def declared_in(header: str) -> set[str]:
    return set(re.findall(r"UR_APICALL (ur\w+)\(", (HEADERS / header).read_text("utf-8")))


class Libraries(unittest.TestCase):
    def test_loader_exports_the_api_and_no_more(self) -> None:
        functions, getters = declared_in("ur_api.h"), declared_in("ur_ddi.h")
        printers = declared_in("ur_print.h")
        served = {name for data in RELEASES.values() for name in functions_of(data["names"][0])}
        self.assertEqual(functions, served)
        self.assertEqual(len(getters), 21)
        self.assertGreater(len(printers), len(functions))
        expected = {f"{name}@@LIBUR_LOADER_0.12" for name in functions | getters | printers}
        self.assertEqual(exports(LOADER), expected | {"yokeLoaderGetGateway@@YOKE_PRIVATE"})

    def test_adapters_export_the_getters_and_no_more(self) -> None:
        self.assertTrue(ADAPTERS)
        for adapter in ADAPTERS:
            version = adapter.name.removesuffix(".so.0").upper() + "_0.0"
            self.assertEqual(exports(adapter), {f"{name}@@{version}" for name in GETTERS})
        self.assertEqual(
            exports(GATEWAY), {f"{name}@@LIBUR_ADAPTER_GATEWAY_0.0" for name in GETTERS}
        )

    def test_loader_needs_only_the_c_library(self) -> None:
        needs = dynamic_entries(LOADER, "NEEDED")
        is_sanitized = any("san.so" in needed for needed in needs)
        allowed = "c|dl|m|pthread" + ("|asan|tsan|gcc_s" if is_sanitized else "")
        for needed in needs:
            self.assertRegex(needed, rf"^(lib({allowed})\.so|ld-linux)")

    def test_libraries_keep_their_names_and_stay_mapped(self) -> None:
        for library in (LOADER, *ADAPTERS):
            self.assertEqual(dynamic_entries(library, "SONAME"), [library.name])
            self.assertIn("NODELETE", dynamic_entries(library, "FLAGS_1")[0])

    def test_libraries_are_hardened(self) -> None:
        for library in (LOADER, GATEWAY, *ADAPTERS, BUILD / "spaces/libyoke.so.0"):
            segments = output_of("readelf", "--wide", "--segments", library)
            self.assertIn("GNU_RELRO", segments)
            self.assertRegex(segments, r"GNU_STACK.* RW ")
            self.assertNotIn(" RWE ", segments)
            self.assertIn("NOW", dynamic_entries(library, "FLAGS_1")[0])
            self.assertIn("__stack_chk_fail", output_of("nm", "--dynamic", library))

    def test_headers_stand_alone(self) -> None:
        for language, standard in (("c", "c11"), ("c++", "c++17")):
            for header, use in (
                ("ur_api.h", "extern ur_result_t result;"),
                ("ur_print.h", "extern char size[sizeof(&urPrintResult)];"),
                ("ur_ddi.h", "extern char slots[sizeof(ur_dditable_t) == 212 * 8 ? 1 : -1];"),
            ):
                options = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror"]
                source = f"#include <{header}>\n{use}\n"
                command = ["cc", *options, "-fsyntax-only", f"-I{HEADERS}", "-x", language, "-"]
                self.assertEqual(output_of(*command, text=source), "")


if __name__ == "__main__":
    unittest.main()
