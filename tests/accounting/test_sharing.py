"""Devices and processes that name one report, with no `tilepipe run` to gather them."""

import shlex
import signal
import subprocess
import unittest

from support import BUILD, CommandTest, environment

PLAY = str(BUILD / "tests/accounting/play")
VARIABLES = {
    "VK_DRIVER_FILES": str(BUILD / "tilepipe_icd.json"),
    "TILEPIPE_GPU": "mali-g76",
    "TILEPIPE_JSON": "report.json",
}


def drawing(label, frame_count=1):
    return f"open label={label} " + "pass frame " * frame_count


def in_shell(script):
    return f"{shlex.quote(PLAY)} {script}"


class Sharing(CommandTest):
    def play(self, script, status=0, **variables):
        done = self.execute([PLAY, *script.split()], **VARIABLES | variables)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def shell(self, script, **variables):
        done = self.execute(["sh", "-ec", script + "; true"], **VARIABLES | variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def start_and_pause(self, script):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(
            [PLAY, *script.split()], cwd=self.folder, env=environment(**VARIABLES), text=True, **pipes
        )
        self.enterContext(process)
        self.assertEqual(process.stdout.readline(), "paused\n")
        return process

    def frames(self):
        """The device, index and label of each."""
        return [(each["device"], each["index"], each["passes"][0]["label"]) for each in self.load()["frames"]]

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_devices_of_one_process_give_the_report_that_the_command_does(self):
        script = f"open close {drawing('a', 2)} close {drawing('b')} {drawing('c')} close"
        for _ in range(2):
            self.play(script)
            self.assertEqual(self.frames(), [(1, 0, "a"), (1, 1, "a"), (2, 0, "b"), (3, 0, "c")])
            self.assertEqual(self.files(), ["report.json"])
        self.assertEqual(self.load(), self.report("--gpu mali-g76", [PLAY, *script.split()]))

    def test_processes_of_a_runner_one_after_the_other(self):
        script = f"{in_shell(drawing('a') + 'close')}; (true; {in_shell(drawing('b', 2))}; true)"
        for _ in range(2):
            self.shell(script)
            self.assertEqual(self.frames(), [(0, 0, "a"), (1, 0, "b"), (1, 1, "b")])

    def test_processes_of_a_runner_all_at_once(self):
        self.shell(" & ".join(in_shell(drawing(label, 3)) for label in "abcdef") + " & wait")
        self.assertEqual(sorted(label for _, _, label in self.frames()), sorted("abcdef" * 3))

    def test_a_forked_child(self):
        self.play(f"{drawing('a')} fork pass frame")
        self.assertEqual(self.frames(), [(0, 0, "a"), (0, 1, "a"), (1, 0, "")])
        self.assertEqual(self.files(), ["report.json"])

    def test_separate_programs_that_are_alive_together(self):
        first = self.start_and_pause(f"{drawing('a')} pause pass frame close")
        self.play(drawing("b"))
        first.communicate()
        self.assertEqual(self.frames(), [(0, 0, "a"), (0, 1, "a"), (1, 0, "b")])
        self.assertEqual(self.files(), ["report.json"])

    def test_a_later_run_replaces_the_report_even_of_one_that_was_killed(self):
        self.play(drawing("a", 18) + "pass submit die", status=-signal.SIGKILL)
        self.assertEqual([index for _, index, _ in self.frames()], [0, 1, 2, 3, 16, 17])
        self.play(drawing("b"))
        self.assertEqual(self.frames(), [(0, 0, "b")])
        self.assertEqual(self.files(), ["report.json"])

    def test_a_device_that_draws_nothing_leaves_the_report_alone(self):
        self.play(drawing("a"))
        self.play("open close")
        self.assertEqual(self.frames(), [(0, 0, "a")])

    def test_removing_the_report_starts_again(self):
        self.shell(f"{in_shell(drawing('a'))}; rm report.json; {in_shell(drawing('b'))}")
        self.assertEqual(self.frames(), [(0, 0, "b")])

    def test_a_long_report_has_every_frame_when_no_device_is_destroyed(self):
        script = "open" + " clear-depth" * 600 + " frame" + " clear-depth frame" * 3
        self.play(script, TILEPIPE_FRAMES="all")
        self.assertEqual(len(self.frames()), 4)
        self.play(script + " die", status=-signal.SIGKILL)
        self.assertEqual(len(self.frames()), 4)

    def test_a_web_page_alone_is_shared_too(self):
        script = f"{in_shell(drawing('earlier-label'))}; {in_shell(drawing('later-label'))}"
        self.shell(script, TILEPIPE_JSON="", TILEPIPE_HTML="report.html")
        self.assertRegex((self.folder / "report.html").read_text(), r"(?s)earlier-label.*later-label")

    def test_other_options_are_never_mixed_in(self):
        first = self.start_and_pause(drawing("a") + "pause")
        refused = self.execute([PLAY, "open"], **VARIABLES | {"TILEPIPE_GPU": "apple-m1"})
        first.communicate()
        self.assertNotEqual(refused.returncode, 0)
        self.assertIn("report.json is being written with other values of TILEPIPE_GPU", refused.stderr)
        self.assertEqual(self.frames(), [(0, 0, "a")])

        done = self.shell(f"{in_shell(drawing('a'))}; TILEPIPE_GPU=apple-m1 {in_shell(drawing('b'))}")
        self.assertIn("report.json is replaced", done.stderr)
        self.assertEqual(list(self.load()["gpus"]), ["apple-m1"])

    def test_a_link_in_the_folder_s_place_is_not_followed(self):
        (self.folder / "other").mkdir()
        (self.folder / "other/kept").touch()
        (self.folder / ".report.json.tilepipe").symlink_to("other")
        self.assertIn("cannot keep a folder", self.play(drawing("a") + "close").stderr)
        self.assertEqual(self.frames(), [(0, 0, "a")])
        self.assertEqual([path.name for path in (self.folder / "other").iterdir()], ["kept"])


if __name__ == "__main__":
    unittest.main()
