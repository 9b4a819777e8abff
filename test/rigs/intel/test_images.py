"""Runs the cases of images.cpp, and compares what the driver sees from Yoke and Intel's adapter."""

import re
import unittest

from programs import program
from rig import MODEL, RigTest, run_on_rig
from support import Result

IMAGES = program("images")
# The driver prints each image that it makes, and the loader's validation layer each call.
WATCHED = {
    "PrintImgInfo": "1",
    "ZE_ENABLE_VALIDATION_LAYER": "1",
    "ZEL_ENABLE_LOADER_LOGGING": "1",
    "ZEL_LOADER_LOGGING_LEVEL": "trace",
    "ZEL_LOADER_LOG_CONSOLE": "1",
}


def values(result: Result, name: str) -> list[str]:
    return re.findall(rf"^ *{name}: (.*)", result.stdout, re.M)


def surfaces(result: Result) -> dict[str, list[str]]:
    names = [f"imgDesc.image{part}" for part in ("Type", "Width", "Height", "Depth")]
    names += ["rowPitch", "slicePitch", "qPitch", "size", "linearStorage"]
    return {name: values(result, name) for name in names} | {"format": formats(result)}


def formats(result: Result) -> list[str]:
    """Each is an address in the driver's table, whose place in its page is the same in any run."""
    return [address[-3:] for address in values(result, "surfaceFormat")]


def calls(result: Result, names: str) -> list[str]:
    return re.findall(rf"\[trace\] ze({names})\(", result.stdout + result.stderr)


@unittest.skipIf(MODEL.startswith("pvc"), "this GPU has no sampler")
class Images(RigTest):
    def run_case(self, case: str) -> Result:
        result = self.run_on_yoke(IMAGES, case, **WATCHED)
        self.expect(result, 0, "end of main")
        made = calls(result, "ImageCreate|ImageViewCreateExt")
        self.assertEqual(len(calls(result, "ImageDestroy")), len(made))
        return result

    def test_the_driver_sees_the_same_as_from_intels_adapter(self) -> None:
        steps = "ImageCreate|ImageViewCreateExt|ContextMakeImageResident"
        for case, views in {"dimensions": 6, "arrays": 2, "pitched": 18}.items():
            with self.subTest(case):
                yoke, intel = self.run_case(case), run_on_rig(IMAGES, case, **WATCHED)
                self.expect(intel, 0, "end of main")
                self.assertEqual(len(values(yoke, "handle")), views)
                self.assertEqual(values(yoke, "handle"), values(intel, "handle"))
                self.assertEqual(values(yoke, "pitch"), values(intel, "pitch"))
                self.assertEqual(surfaces(yoke), surfaces(intel))
                self.assertGreaterEqual(len(calls(yoke, steps)), 2 * views)
                self.assertEqual(calls(yoke, steps), calls(intel, steps))

    def test_the_driver_takes_the_programs_pitch_and_address(self) -> None:
        result = self.run_case("own-pitch")
        self.assertEqual(values(result, "rowPitch"), ["1088"] * 2)
        self.assertEqual([int(offset) >= 1088 for offset in values(result, "offset")], [True] * 2)

    def test_three_channels_are_copied_and_read(self) -> None:
        # On the B580 Intel's adapter gives this copy to an engine that refuses it.
        self.assertEqual(len(values(self.run_case("three-channels"), "handle")), 1)

    def test_srgb_is_a_format_of_its_own(self) -> None:
        plain, srgb = formats(self.run_case("srgb"))
        self.assertNotEqual(plain, srgb)


@unittest.skipUnless(MODEL.startswith("pvc"), "this GPU has images")
class NoImages(RigTest):
    def test_memory_is_refused(self) -> None:
        self.expect(self.run_on_yoke(IMAGES, "dimensions"), 1, "UNSUPPORTED_FEATURE")


unittest.main()
