"""`tilepipe diff` and the timeline, on reports whose figures are known."""

import json
import random
import re
import unittest

from made_reports import HOSTILE, finding, made_pass, save
from support import CommandTest


class Diff(CommandTest):
    def diff(self, before, after, *more):
        save(self.folder / "before.json", before)
        save(self.folder / "after.json", after)
        return self.tilepipe("diff", "before.json", "after.json", *more).stdout

    def changes(self, before, after):
        """Each row's name, and its change on the phone."""
        table = self.diff(before, after).partition("Passes that changed, in MB\n")[2]
        rows = [re.split(r"  +", line) for line in table.splitlines()[1:]]
        return [(row[0], row[1]) for row in rows]

    def test_totals(self):
        printed = self.diff([made_pass("scene", 10)], [made_pass("scene", 7.5, fragments=1500)])
        self.assertRegex(printed, r"phone +10\.00 +7\.50 +-25\.0% +-15 +\+50\.0%")
        self.assertRegex(printed, r"desktop +20\.00 +15\.00 +-25\.0% +- ")

    def test_added_and_removed_passes_do_not_shift_the_others(self):
        shadow = made_pass("shadow", 4, size=(512, 512))
        bloom = made_pass("bloom", 1, size=(160, 120))
        changes = self.changes(
            [shadow, made_pass("scene", 10), made_pass("ui", 2)],
            [made_pass("scene", 9), bloom, made_pass("ui", 2)],
        )
        self.assertEqual(
            changes, [("shadow (removed)", "-4.00"), ("scene", "-1.00"), ("bloom (added)", "+1.00")]
        )

    def test_merged_and_split_passes(self):
        parts = [made_pass("geometry", 20, draws=9), made_pass("", 1, "compute"), made_pass("light", 5)]
        whole = [made_pass("deferred", 5, draws=10)]
        self.assertEqual(self.changes(parts, whole), [("deferred (merged from 3)", "-21.00")])
        self.assertEqual(self.changes(whole, parts), [("deferred (split into 3)", "+21.00")])

    def test_a_moved_pass_keeps_its_partner(self):
        before = [made_pass("shadow", 4), made_pass("scene", 10), made_pass("ui", 2)]
        after = [made_pass("ui", 3), made_pass("shadow", 4), made_pass("scene", 9)]
        self.assertEqual(self.changes(before, after), [("scene", "-1.00"), ("ui (moved)", "+1.00")])

    def test_a_dispatch_that_moves_out_is_no_part_of_the_merge(self):
        parts = [made_pass("scene", 20, draws=9), made_pass("sparks", 1, "compute"), made_pass("glass", 5)]
        whole = [made_pass("sparks", 2, "compute"), made_pass("scene", 5, draws=10)]
        self.assertEqual(
            self.changes(parts, whole), [("scene (merged from 2)", "-20.00"), ("sparks (moved)", "+1.00")]
        )
        self.assertEqual(
            self.changes(whole, parts), [("scene (split into 2)", "+20.00"), ("sparks (moved)", "-1.00")]
        )

    def test_shuffled_passes_are_each_compared_with_themselves(self):
        chance = random.Random(6)
        for length in [2, 7, 40, 900]:
            before = [made_pass(f"pass {index}", index + 1) for index in range(length)]
            after = [made_pass(f"pass {index}", index + 2) for index in range(length)]
            chance.shuffle(after)
            self.assertEqual([change for _, change in self.changes(before, after)], ["+1.00"] * length)

    def test_passes_without_labels_match_by_shape(self):
        before = [made_pass("", 1, size=(size, size)) for size in (64, 128, 256)]
        after = [made_pass("", 1, size=(128, 128)), made_pass("", 3, size=(256, 256))]
        self.assertEqual(self.changes(before, after), [("render (removed)", "-1.00"), ("render", "+2.00")])

    def test_the_rows_add_up_to_the_whole(self):
        chance = random.Random(5)

        def frame(length):
            kinds = ["render", "render", "compute"]
            return [
                made_pass(
                    chance.choice(["", "a", "b", "c", str(chance.randrange(length))]),
                    chance.randint(1, 9),
                    chance.choice(kinds),
                    (chance.choice([8, 16]), 8),
                    chance.randint(1, 5),
                )
                for _ in range(length)
            ]

        for lengths in [(0, 3), (5, 5), (12, 3), (3, 12), (40, 40), (900, 30), (700, 1500)]:
            before, after = map(frame, lengths)
            totals = [
                sum(each["gpus"]["phone"]["write"]["color"] for each in side) for side in (before, after)
            ]
            listed = sum(float(change) for _, change in self.changes(before, after) if change != "=")
            self.assertAlmostEqual(listed, (totals[1] - totals[0]) / 1e6)

    def test_findings_that_came_and_went(self):
        passes = [made_pass("scene", 1)]
        save(self.folder / "before.json", passes, findings=[finding("needless-load"), finding("split-pass")])
        save(self.folder / "after.json", passes, findings=[finding("split-pass"), finding("fat-gbuffer")])
        printed = self.tilepipe("diff", "before.json", "after.json").stdout
        self.assertRegex(printed, r"fat-gbuffer in scene +new\nneedless-load in scene +gone\n\Z")

    def test_labels_stay_text_in_every_form(self):
        printed = self.diff(
            [made_pass(HOSTILE, 1)], [made_pass(HOSTILE, 2)], "--html", "d.html", "--markdown", "d.md"
        )
        markdown = (self.folder / "d.md").read_text()
        for text in (printed, markdown, (self.folder / "d.html").read_text()):
            self.assertNotIn("\x1b", text)
            self.assertTrue(text is printed or "<img" not in text)
        self.assertRegex(markdown, r"\n\| [^|`*<]+ \| \+1\.00 \| \+2\.00 \|\n")

    def test_reports_that_cannot_be_compared(self):
        save(self.folder / "good.json", [made_pass("scene", 1)])
        save(self.folder / "empty.json")
        (self.folder / "other.json").write_text(
            (self.folder / "good.json").read_text().replace("phone", "a").replace("desktop", "b")
        )
        (self.folder / "cut.json").write_text((self.folder / "good.json").read_text()[:90])
        for name, phrase in [
            ("empty.json", "no frames"),
            ("other.json", "no GPU in common"),
            ("cut.json", "cut short"),
        ]:
            self.assert_refused(["diff", "good.json", name], name, phrase)


class Timeline(CommandTest):
    def test_binning_overlaps_only_where_the_report_says(self):
        passes = [made_pass(label, 16, fragments=0) for label in ("first", HOSTILE, "third")]
        passes[1]["gpus"]["phone"]["binning_overlaps"] = True
        save(self.folder / "report.json", passes)
        self.tilepipe("show", "report.json", "--timeline", "timeline.json")
        events = json.loads((self.folder / "timeline.json").read_text())["traceEvents"]
        tracks = {event["args"]["name"]: event["tid"] for event in events if event["name"] == "thread_name"}
        binning, tiles = (
            [each for each in events if each["ph"] == "X" and each["tid"] == tracks[name]]
            for name in ("binning", "tiles")
        )
        self.assertEqual([span["name"] for span in tiles], ["first", HOSTILE, "third"])
        # 16 MB at 16 bytes a nanosecond.
        self.assertEqual(tiles[0]["dur"], 1000)
        self.assertEqual(binning[1]["ts"], tiles[0]["ts"])
        self.assertEqual(binning[2]["ts"], tiles[1]["ts"] + tiles[1]["dur"])

    def test_spans_follow_each_other_exactly(self):
        chance = random.Random(7)
        passes = [made_pass("", 1, fragments=chance.randrange(10**6)) for _ in range(50)]
        save(self.folder / "report.json", passes)
        self.tilepipe("show", "report.json", "--timeline", "timeline.json")
        events = json.loads((self.folder / "timeline.json").read_text())["traceEvents"]
        spans = [event for event in events if event["ph"] == "X"]
        self.assertEqual(len(spans), 2 * 50 + 1)
        ends = {}
        for span in spans:
            self.assertEqual((span["ts"] % 1, span["dur"] % 1), (0, 0))
            self.assertGreaterEqual(span["ts"], ends.get(span["tid"], 0))
            ends[span["tid"]] = span["ts"] + span["dur"]

    def test_traffic_is_a_counter_and_findings_are_marks(self):
        save(
            self.folder / "report.json",
            [made_pass("a", 1), made_pass("b", 3)],
            findings=[finding("split-pass", 1)],
        )
        self.tilepipe("show", "report.json", "--timeline", "timeline.json")
        events = json.loads((self.folder / "timeline.json").read_text())["traceEvents"]
        counters = [event for event in events if event["ph"] == "C"]
        self.assertEqual([event["args"]["color"] for event in counters], [1e6, 3e6, 0])
        marks = [(event["name"], event["ts"]) for event in events if event["ph"] == "i"]
        self.assertEqual(marks, [("split-pass", counters[1]["ts"])])


class FindingsInTheTerminal(CommandTest):
    def test_passes_are_numbered_as_in_the_frame_that_is_shown(self):
        steady = [made_pass("", 1), made_pass("", 2), made_pass("bloom", 1)]
        findings = [
            finding("needless-store", 2, repeats=2, change="Discard it.", frames_watched=70),
            finding("needless-load", 3, repeats=1),
        ]
        save(
            self.folder / "report.json",
            [made_pass("upload", 9, "transfer"), *steady],
            steady,
            findings=findings,
        )
        shown = self.tilepipe("show", "report.json", "--frame", "1").stdout
        self.assertIn("needless-store in pass 1 (render)", shown)
        self.assertIn("Discard it. (70 frames watched.)", shown)
        self.assertIn("needless-load in another frame, 0, pass 3 (bloom)", shown)
        self.assertIn(
            "needless-load in pass 3 (bloom)", self.tilepipe("show", "report.json", "--frame", "0").stdout
        )


if __name__ == "__main__":
    unittest.main()
