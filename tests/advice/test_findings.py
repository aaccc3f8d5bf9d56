"""Each finding is provoked, fixed and narrowly missed by a scene, and its promise is held against the fix."""

import re
import struct
import unittest
import zlib
from typing import NamedTuple

from support import BUILD, ROOT, CommandTest

SIZE = (192, 128)
TILERS = ["apple-m1", "mali-g76", "powervr-gx6250"]


class Scene(NamedTuple):
    finding: str
    phrases: list  # in the subject, message or change
    gpus: list = TILERS  # some that it must matter on
    saves: bool = True
    frames: int = 1
    near_frames: int = 1


SCENES = {
    "covered_load": Scene("needless-load", ['"offscreen"', "overwrites", "LOAD_OP_DONT_CARE"]),
    "clear_command": Scene("needless-load", ["vkCmdClearAttachments", "LOAD_OP_CLEAR"], ["native"]),
    "clear_image": Scene("needless-load", ["clear image", "LOAD_OP_CLEAR"], ["native"]),
    "stored_depth": Scene("needless-store", ['"depth"', "STORE_OP_DONT_CARE"], ["native"], near_frames=2),
    "stored_color": Scene("needless-store", ['"offscreen"'], near_frames=12),
    "real_memory": Scene("not-transient", ['"depth"', "LAZILY_ALLOCATED", "98 kB"], saves=False),
    "resolve_command": Scene("separate-resolve", ['"samples"', '"scene"', "pResolveAttachments"]),
    "split_by_dispatch": Scene("split-pass", ['dispatch "tally"', '"opaque"', "before both"]),
    "same_pixel": Scene("split-pass", ["own pixel", "subpassLoad"]),
    "blend_between": Scene("interleaved-blend", ['draw 1 "glass"']),
    "back_to_front": Scene("unsorted-opaque", ["front to back"], ["desktop-imr"]),
    "prepass_apart": Scene("depth-prepass", ['"depth only"'], ["apple-m1", "powervr-gx6250"]),
    "prepass_within": Scene("depth-prepass", ["draw 0 and 5 more"], ["apple-m1", "powervr-gx6250"]),
    "idle_discard": Scene("defeated-hsr", ['draw 1 "leaves"', "discard"]),
    "shader_depth": Scene("defeated-hsr", ['draw 1 "leaves"', "gl_FragDepth"]),
    "early_cutout": Scene("defeated-hsr", ["draw 0", "after the opaque ones"]),
    "blend_writes_depth": Scene("defeated-hsr", ["draw 0", "depthWriteEnable"], ["adreno-650", "mali-g925"]),
    "tiny_triangles": Scene("heavy-geometry", ['"terrain"', "131072 primitives", "about 2048"]),
    "many_varyings": Scene("varying-limit", ['"grass"', "147.5 MB", "180.0 MB"], ["mali-g76"], saves=False),
    "wide_targets": Scene("fat-gbuffer", ["40 B", "cannot merge"], ["powervr-gx6250"]),
    "storage_flag": Scene("lost-compression", ['"offscreen"', "USAGE_STORAGE_BIT"], near_frames=12),
    "undefined_layout": Scene(
        "lost-elimination", ["LAYOUT_UNDEFINED"], ["mali-g76"], frames=2, near_frames=3
    ),
    "wide_barrier": Scene("blocking-barrier", ["ALL_GRAPHICS", '"scene"'], saves=False),
    "sampled_discard": Scene("undefined-read", ['"scene" discarded', "draw 0 samples"], saves=False),
    "loaded_discard": Scene("undefined-read", ['"scene" discarded', "loads"], saves=False),
    "blend_on_nothing": Scene("undefined-read", ["blends with", "nothing has written"], saves=False),
    "uncovered": Scene("undefined-read", ['"scene" left undefined', "samples"], saves=False),
}
GPUS = "native,apple-m1,apple-m1-moltenvk,mali-g76,mali-g925,adreno-650,powervr-gx6250,desktop-imr,dcr"


def total(report, frame, gpu):
    costs = [each["gpus"][gpu] for each in report["frames"][frame]["passes"]]
    return {
        "saving_B": sum(cost["read"]["total"] + cost["write"]["total"] for cost in costs),
        "saving_fragments": sum(cost["fragments_shaded"] for cost in costs),
    }


def first_pixel(path):
    """No filter changes a PNG's first pixel."""
    data, place, packed = path.read_bytes(), 8, b""
    while place < len(data):
        (size,) = struct.unpack_from(">I", data, place)
        packed += data[place + 8 : place + 8 + size] if data[place + 4 : place + 8] == b"IDAT" else b""
        place += size + 12
    return tuple(zlib.decompress(packed)[1:4])


class FindingTest(CommandTest):
    def draw(self, name, form, frames=1, gpus=GPUS, options="", **variables):
        words = ["--scene", name, "--form", form, "--frames", str(frames), "--output", f"{form}.png"]
        return self.report(f"--gpu {gpus} {options}", [BUILD / "tests/advice/scenes", *words], **variables)

    def only(self, report, finding):
        found = [each for each in report["findings"] if each["id"] == finding]
        self.assertEqual(len(found), 1, report["findings"])
        return found[0]

    def assert_silent(self, report, finding):
        self.assertEqual([each["message"] for each in report["findings"] if each["id"] == finding], [])


class Scenes(FindingTest):
    def check_promise(self, finding, wrong, fixed):
        promised = 0
        for gpu in finding["gpus"]:
            before, after = (total(report, finding["frame"], gpu) for report in (wrong, fixed))
            for figure in before:
                saved, promise = before[figure] - after[figure], finding[figure].get(gpu, 0)
                if promise != 0:
                    self.assertAlmostEqual(saved, promise, delta=abs(promise) / 10, msg=f"{gpu} {figure}")
                promised += promise
        self.assertGreater(promised, 0)

    def check_scene(self, name, scene):
        wrong = self.draw(name, "wrong", scene.frames)
        finding = self.only(wrong, scene.finding)
        for phrase in scene.phrases:
            self.assertIn(phrase, " ".join(finding[part] for part in ("subject", "message", "change")))
        self.assertLessEqual(set(scene.gpus), set(finding["gpus"]))

        fixed = self.draw(name, "fixed", scene.frames)
        left = [each for each in fixed["findings"] if each["id"] == scene.finding]
        if name == "wide_targets":  # halving once is not enough for every GPU
            left = [each for each in left if set(each["gpus"]) & set(scene.gpus)]
        self.assertEqual(left, [])
        if scene.saves:
            self.check_promise(finding, wrong, fixed)
        if scene.finding != "undefined-read":
            self.assertEqual(*((self.folder / f"{form}.png").read_bytes() for form in ("wrong", "fixed")))
        gpus = "mali-g76" if name == "many_varyings" else GPUS.replace(",mali-g925", "")
        self.assert_silent(self.draw(name, "near", scene.near_frames, gpus), scene.finding)

    def test_each_scene(self):
        for name, scene in SCENES.items():
            with self.subTest(name):
                self.check_scene(name, scene)

    def test_every_finding_has_a_scene_and_an_entry(self):
        ids = set(re.findall(r'KIND\(\w+, "([a-z-]+)"\)', (ROOT / "src/report/finding.h").read_text()))
        self.assertEqual(len(ids), 16)
        self.assertEqual(ids, {scene.finding for scene in SCENES.values()})
        self.assertEqual(ids, set(re.findall(r"^### (\S+)$", (ROOT / "docs/findings.md").read_text(), re.M)))


class Watching(FindingTest):
    def test_a_repeated_finding_is_listed_once_with_its_watch(self):
        finding = self.only(self.draw("stored_depth", "wrong", 18), "needless-store")
        self.assertEqual((finding["frame"], finding["pass"]), (0, 0))
        self.assertEqual((finding["repeats"], finding["frames_watched"]), (6, 18))
        self.assertEqual(finding["saving_B"]["native"], 4 * SIZE[0] * SIZE[1])

    def test_a_read_before_the_analysed_frames_counts(self):
        self.only(self.draw("stored_color", "wrong", 12, options="--frames 11-11"), "needless-store")
        self.assert_silent(self.draw("stored_color", "near", 12, options="--frames 11-11"), "needless-store")

    def test_a_picture_that_nobody_reads_is_still_the_result(self):
        words = [BUILD / "tests/advice/scenes", "--scene", "back_to_front", "--frames", "3"]
        self.assert_silent(self.report("", words), "needless-store")

    def test_sorting_saves_nothing_under_full_hsr(self):
        finding = self.only(self.draw("back_to_front", "wrong"), "unsorted-opaque")
        self.assertNotIn("apple-m1", finding["gpus"])
        self.assertEqual(finding["saving_fragments"].get("apple-m1", 0), 0)
        self.assert_silent(self.draw("back_to_front", "wrong", gpus="apple-m1"), "unsorted-opaque")

    def test_a_prepass_stays_where_it_pays(self):
        self.assert_silent(self.draw("prepass_apart", "wrong", gpus="desktop-imr"), "depth-prepass")

    def test_a_driver_that_never_merges_gains_nothing_from_subpasses(self):
        self.assertNotIn(
            "apple-m1-moltenvk", self.only(self.draw("same_pixel", "wrong"), "split-pass")["gpus"]
        )

    def test_an_overflow_is_heavy_geometry(self):
        report = self.draw(
            "tiny_triangles", "near", gpus="apple-m1", options="--set parameter_buffer_B=65536"
        )
        self.assertIn("overflows", self.only(report, "heavy-geometry")["message"])

    def test_threads_make_no_difference(self):
        one, three = (self.draw("blend_between", "wrong", 2, TILEPIPE_THREADS=count) for count in "13")
        self.assertEqual(one, three)

    def test_poison_shows_only_what_is_undefined(self):
        self.draw("sampled_discard", "wrong", TILEPIPE_DEBUG="poison")
        self.assertEqual(first_pixel(self.folder / "wrong.png"), (255, 0, 255))
        for name, form, differs in [
            ("uncovered", "wrong", True),
            ("uncovered", "near", False),
            ("same_pixel", "fixed", False),
        ]:
            pictures = []
            for flags in ("", "poison"):
                self.draw(name, form, TILEPIPE_DEBUG=flags)
                pictures.append((self.folder / f"{form}.png").read_bytes())
            self.assertEqual(pictures[0] != pictures[1], differs, name)


class Demo(FindingTest):
    def findings(self, style, options, *words):
        return self.report(options, [BUILD / "examples/demo", "--style", style, *words])["findings"]

    def test_the_careless_style_shows_all_eight_mistakes(self):
        mistakes = {
            "needless-load",
            "needless-store",
            "separate-resolve",
            "split-pass",
            "interleaved-blend",
            "depth-prepass",
            "defeated-hsr",
            "heavy-geometry",
            "fat-gbuffer",
        }
        found = {finding["id"] for finding in self.findings("careless", "--gpu apple-m1,mali-g76")}
        self.assertLessEqual(mistakes, found)
        self.assertNotIn("undefined-read", found)

    def test_the_careful_style_has_no_findings(self):
        self.assertEqual(self.findings("careful", "", "--size", "640x360", "--frames", "2"), [])


if __name__ == "__main__":
    unittest.main()
