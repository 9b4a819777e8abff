"""Which files the loader takes as adapters, and what it says of the others."""

import os
import unittest
from pathlib import Path

from sandbox import BUILD, PROGRAMS, Sandbox


class Search(Sandbox):
    def test_nothing_installed(self) -> None:
        listing = self.list()
        self.assertEqual((listing.adapters, listing.stderr), ([], ""))
        names = [report["name"] for report in listing.reports]
        self.assertEqual(names, ["cuda", "hip", "level_zero", "opencl", "native_cpu"])
        self.assertIn(f"{self.root}/own", listing.report("hip")["reason"])
        self.assertIn("UR_ADAPTERS_SEARCH_PATH", listing.report("hip")["remedy"])

    def test_search_path_then_own_folder_then_system(self) -> None:
        order = [self.place(folder, "cuda", "cuda") for folder in ("a", "b", "own", "system")]
        for expected in order:
            listing = self.list(UR_ADAPTERS_SEARCH_PATH=f"{self.root}/a,{self.root}/b")
            self.assertEqual(listing.paths, [expected])
            expected.unlink()

    def test_own_folder_is_behind_a_link(self) -> None:
        expected = self.place("own", "cuda", "cuda")
        (self.root / "system/libur_loader.so.0").symlink_to("../own/libur_loader.so.0")
        self.assertEqual(self.list(LD_LIBRARY_PATH="system").paths, [expected])

    def test_search_path_as_people_type_it(self) -> None:
        expected = self.place("b", "cuda", "cuda")
        for value in (" {0}/own , {0}/b/ ,", "{0}/own:{0}/b", ";{0}/own;;{0}/b", '"{0}/b"'):
            listing = self.list(UR_ADAPTERS_SEARCH_PATH=value.format(self.root))
            self.assertEqual((listing.paths, listing.stderr), ([expected], ""))

    def test_quotes_protect_separators(self) -> None:
        expected = self.place("a:b,c", "cuda", "cuda")
        self.assertEqual(
            self.list(UR_ADAPTERS_SEARCH_PATH=f"'{expected.parent}'").paths, [expected]
        )

    def test_empty_item_is_not_the_current_folder(self) -> None:
        self.place(".", "cuda", "cuda")
        self.assertEqual(self.list(UR_ADAPTERS_SEARCH_PATH=",:").paths, [])
        self.assertEqual(self.list(UR_ADAPTERS_FORCE_LOAD="libur_adapter_cuda.so.0").paths, [])

    def test_set_id_program_ignores_the_variables(self) -> None:
        forced = self.place("a", "cuda", "cuda")
        log = self.root / "log"
        variables = {
            "UR_ADAPTERS_FORCE_LOAD": forced,
            "UR_ADAPTERS_SEARCH_PATH": forced.parent,
            "UR_LOG_LOADER": f"level:debug;output:file,{log}",
        }
        self.assertNotIn(forced, self.list(program=self.set_id_copy(), **variables).paths)
        self.assertFalse(log.exists())
        self.assertEqual(self.list(**variables).paths, [forced])
        self.assertTrue(log.exists())

    def test_missing_folder_is_named(self) -> None:
        listing = self.list(UR_ADAPTERS_SEARCH_PATH=self.root / "absent")
        self.assertRegex(listing.stderr, "UR_ADAPTERS_SEARCH_PATH.*absent")

    def test_one_adapter_for_a_backend(self) -> None:
        first = self.place("own", "cuda", "cuda")
        self.place("own", "hip", "cuda")
        listing = self.list()
        self.assertEqual(listing.paths, [first])
        self.assertIn(f"{first} already serves", listing.report("hip")["reason"])

    def test_chosen_level_zero_adapters_come_first(self) -> None:
        own = self.place("own", "level_zero", "level_zero")
        for first, second, winner in (
            ("level_zero", "declines", 0),
            ("declines", "level_zero", 1),
            ("level_zero", "level_zero", 0),
            ("declines", "declines", 2),
        ):
            files = [self.place("a", "level_zero", first), self.place("a", "level_zero_v2", second)]
            listing = self.list(UR_ADAPTERS_SEARCH_PATH=self.root / "a")
            self.assertEqual(listing.paths, [[*files, own][winner]])

    def test_selector_leaves_adapters_unloaded(self) -> None:
        cuda, hip = self.place("own", "cuda", "cuda"), self.place("own", "hip", "hip")
        for selector, expected in (
            (" HIP:0; ", [hip]),
            ("!hip:*", [cuda]),
            ("!hip:0", [cuda, hip]),
            ("*:gpu", [cuda, hip]),
            ("nonsense:0", [cuda, hip]),
        ):
            self.assertEqual(self.list(ONEAPI_DEVICE_SELECTOR=selector).paths, expected, selector)
        listing = self.list(ONEAPI_DEVICE_SELECTOR="hip:*")
        self.assertIn("ONEAPI_DEVICE_SELECTOR", listing.report("cuda")["reason"])
        listing = self.list(ONEAPI_DEVICE_SELECTOR="hip:*", UR_LOADER_PRELOAD_FILTER="No")
        self.assertEqual(listing.paths, [cuda, hip])

    def test_log_shows_the_search(self) -> None:
        path = self.place("own", "cuda", "cuda")
        log = self.list(UR_LOG_LOADER="level:info").stderr
        self.assertIn(f"<LOADER>[INFO]: loaded adapter cuda from {path}", log)
        self.assertIn("skipped adapter hip: ", log)

    def test_unknown_layer_is_named(self) -> None:
        listing = self.list(UR_ENABLE_LAYERS="UR_LAYER_ASAN,UR_LAYER_TRACEING")
        self.assertRegex(listing.stderr, "UR_ENABLE_LAYERS.*UR_LAYER_ASAN")
        self.assertRegex(listing.stderr, "UR_ENABLE_LAYERS.*UR_LAYER_TRACEING")


class BrokenAdapters(Sandbox):
    def expect_skipped(self, broken: Path, reason: str) -> None:
        working = self.place("own", "hip", "hip")
        listing = self.list()
        self.assertEqual(listing.paths, [working])
        report = listing.report("cuda")
        self.assertEqual(report["path"], str(broken))
        self.assertRegex(report["reason"], reason)
        self.assertNotEqual(report["remedy"], "")

    def test_each_fault(self) -> None:
        for fake, reason in (
            ("wrong_version", "refuses version 0.12 with UR_RESULT_ERROR_UNSUPPORTED_VERSION"),
            ("declines", "offers no adapter"),
            ("short_table", "another ABI: slot 20[34] .* 212 slots"),
            ("long_table", "another ABI: .* more than 7 slots"),
            ("plain_handles", "no dispatch table"),
            ("missing_symbol", "function_that_nothing_defines"),
        ):
            with self.subTest(fake):
                self.expect_skipped(self.place("own", "cuda", fake), reason)

    def test_library_that_only_links_to_the_loader(self) -> None:
        self.expect_skipped(self.place("own", "cuda", PROGRAMS / "not_an_adapter.so"), "no adapter")

    def test_loader(self) -> None:
        self.expect_skipped(self.place("own", "cuda", BUILD / "libur_loader.so.0"), "is a loader")

    def test_text_file(self) -> None:
        self.expect_skipped(self.place("own", "cuda", Path(__file__)), "cannot be loaded")

    def test_partial_copy(self) -> None:
        path = self.place("own", "cuda", "cuda")
        os.truncate(path, 5000)
        self.expect_skipped(path, "cut short")

    def test_search_goes_on_past_a_broken_file(self) -> None:
        self.place("a", "cuda", "wrong_version")
        expected = self.place("own", "cuda", "cuda")
        self.assertEqual(self.list(UR_ADAPTERS_SEARCH_PATH=self.root / "a").paths, [expected])


class ForceLoad(Sandbox):
    def test_replaces_the_search_and_the_selector(self) -> None:
        self.place("own", "hip", "hip")
        forced = [self.place(folder, "mine", "cuda") for folder in ("a", "b")]
        listing = self.list(
            UR_ADAPTERS_FORCE_LOAD=f" {forced[0]}, {forced[1]},{forced[0]},",
            ONEAPI_DEVICE_SELECTOR="hip:*",
        )
        self.assertEqual((listing.paths, listing.stderr), (forced, ""))

    def test_bare_names_are_searched_for(self) -> None:
        self.place("own", "cuda", "cuda")
        hip = self.place("own", "hip", "hip")
        for name in ("hip", hip.name):
            self.assertEqual(self.list(UR_ADAPTERS_FORCE_LOAD=name).paths, [hip])

    def test_bad_items_are_named(self) -> None:
        good = self.place("a", "cuda", "cuda")
        listing = self.list(
            UR_ADAPTERS_FORCE_LOAD=f"{PROGRAMS}/not_an_adapter.so,./absent.so,{self.root}/a,{good}"
        )
        self.assertEqual(listing.paths, [good])
        for part in ("not_an_adapter.so: it is no adapter", "absent.so", "not a regular file"):
            self.assertRegex(listing.stderr, f"UR_ADAPTERS_FORCE_LOAD.*{part}")


if __name__ == "__main__":
    unittest.main()
