"""Each finding is provoked, fixed and narrowly missed by a scene, and its promise is held against the fix."""

import re
import struct
import unittest
import zlib

from scene_table import SCENES
from support import BUILD, ROOT, CommandTest

SIZE = (192, 128)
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


def scene_command(name, form, frames=1, styles=""):
    words = ["--scene", name, "--form", form, "--frames", str(frames)]
    words += ["--size", SCENES[name].size] if name in SCENES else []
    return [BUILD / "tests/advice/scenes", *words, *(f"--{style}" for style in styles.split())]


class FindingTest(CommandTest):
    def draw(self, name, form, frames=1, gpus=GPUS, options="", styles="", **variables):
        """Leaves the picture in FORM.png."""
        command = scene_command(name, form, frames, styles)
        if "present" in styles:
            options += f" --screenshot {form}.png"
        else:
            command += ["--output", f"{form}.png"]
        return self.report(f"--gpu {gpus} {options}", command, **variables)

    def only(self, report, finding, count=1):
        found = [each for each in report["findings"] if each["id"] == finding]
        self.assertEqual(len(found), count, report["findings"])
        return found[0]

    def assert_silent(self, report, finding):
        self.assertEqual([each["message"] for each in report["findings"] if each["id"] == finding], [])


class Scenes(FindingTest):
    styles = ""

    def check_promise(self, finding, wrong, fixed, gpus):
        """On every GPU that is promised anything to speak of, whether or not it is said to matter there."""
        promised = 0
        for gpu in gpus:
            before, after = (total(report, finding["frame"], gpu) for report in (wrong, fixed))
            for figure, least in [("saving_B", 4096), ("saving_fragments", 1024)]:
                saved, promise = before[figure] - after[figure], finding[figure][gpu]
                if abs(promise) >= least:
                    self.assertAlmostEqual(saved, promise, delta=abs(promise) / 10, msg=f"{gpu} {figure}")
                promised += promise
        self.assertGreater(promised, 0)

    def check_scene(self, name, scene, styles):
        def draw(form, frames, gpus=GPUS):
            # An image comes round again only after the others have had their turns.
            turns = 3 if "rotating" in styles and frames > 1 else 1
            return self.draw(name, form, min(frames * turns, 12), gpus, "--frames 0-3", styles)

        wrong = draw("wrong", scene.frames)
        finding = self.only(wrong, scene.finding, scene.count)
        for phrase in scene.phrases:
            self.assertIn(phrase, " ".join(finding[part] for part in ("subject", "message", "change")))
        self.assertLessEqual(set(scene.gpus), set(finding["gpus"]))

        fixed = draw("fixed", scene.frames)
        left = [each for each in fixed["findings"] if each["id"] == scene.finding]
        if name == "wide_targets":  # halving once is not enough for every GPU
            left = [each for each in left if set(each["gpus"]) & set(scene.gpus)]
        self.assertEqual(left, [])
        if scene.saves:
            self.check_promise(finding, wrong, fixed, set(wrong["gpus"]) - {scene.unpriced})
        if scene.finding != "undefined-read":
            self.assertEqual(*((self.folder / f"{form}.png").read_bytes() for form in ("wrong", "fixed")))
        gpus = "mali-g76" if name == "many_varyings" else GPUS.replace(",mali-g925", "")
        self.assert_silent(draw("near", scene.near_frames, gpus), scene.finding)

    def test_each_scene(self):
        for name, scene in SCENES.items():
            styles = [style for style in self.styles.split() if style not in scene.unfit.split()]
            if scene.needs:
                styles = [scene.needs] + [style for style in styles if style not in ("multiview", "area")]
            if styles or not self.styles:
                with self.subTest(name):
                    self.check_scene(name, scene, " ".join(styles))


class Recorded(Scenes):
    styles = "dynamic secondary submits subresource"


class Stereo(Scenes):
    styles = "multiview stencil rotating in-flight"


class Windowed(Scenes):
    styles = "present samples dynamic"


class Inset(Scenes):
    styles = "area stencil"


class Watching(FindingTest):
    def test_every_finding_has_a_scene_and_an_entry(self):
        ids = set(re.findall(r'KIND\(\w+, "([a-z-]+)"\)', (ROOT / "src/report/finding.h").read_text()))
        self.assertEqual(len(ids), 16)
        self.assertEqual(ids, {scene.finding for scene in SCENES.values()})
        self.assertEqual(ids, set(re.findall(r"^### (\S+)$", (ROOT / "docs/findings.md").read_text(), re.M)))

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

    def test_a_depth_that_is_needed_has_a_cost_and_no_promise(self):
        finding = self.only(self.draw("needed_shader_depth", "wrong"), "defeated-hsr")
        self.assertRegex(finding["message"], r'draw 1 "leaves" .* gl_FragDepth.* Up to \d+ hidden')
        self.assertIn("apple-m1", finding["gpus"])
        self.assertEqual(set(finding["saving_fragments"].values()), {0})

    def test_writes_to_memory_make_the_tests_late(self):
        finding = self.only(self.draw("side_effects", "wrong"), "defeated-hsr")
        self.assertIn("early_fragment_tests", finding["change"])
        self.assert_silent(self.draw("side_effects", "near"), "defeated-hsr")

    def test_a_frame_without_passes_can_have_a_finding(self):
        self.draw("presented_nothing", "wrong", styles="present")
        self.assertIn(
            "undefined-read in frame 0 (the swapchain image)", self.tilepipe("show", "report.json").stdout
        )

    def test_a_blend_that_replaces_costs_nothing(self):
        self.assertEqual(self.draw("idle_blend", "wrong"), self.draw("idle_blend", "fixed"))

    def test_memory_that_need_not_exist_is_named(self):
        self.assertIn("98 kB", self.only(self.draw("real_memory", "wrong"), "not-transient")["message"])

    def test_frames_in_flight_and_images_that_take_turns_repeat_no_finding(self):
        for name in ("storage_flag", "wide_stored_targets", "stored_depth", "split_layers", "real_memory"):
            with self.subTest(name):
                one, many = (
                    self.draw(name, "wrong", frames, "apple-m1", "--frames all", "rotating in-flight")
                    for frames in (1, 5)
                )
                first, repeated = (self.only(report, SCENES[name].finding) for report in (one, many))
                self.assertEqual((repeated["repeats"], repeated["saving_B"]), (5, first["saving_B"]))

    def test_a_split_needs_a_store_that_is_loaded(self):
        self.assert_silent(self.draw("shared_tests", "wrong"), "split-pass")

    def test_passes_of_two_frames_are_never_one(self):
        self.assert_silent(self.draw("accumulation", "wrong", 4, styles="in-flight"), "split-pass")

    def test_one_pass_hides_what_two_cannot(self):
        finding = self.only(self.draw("split_layers", "wrong"), "split-pass")
        # The near layers cover all but three 32nds of what the far pass shaded.
        self.assertEqual(finding["saving_fragments"]["apple-m1"], SIZE[0] * SIZE[1] * 29 // 32)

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
