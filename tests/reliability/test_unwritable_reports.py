"""A report that cannot be written never stops drawing, and makes `tilepipe run` fail and say so."""

import shlex
import unittest

from support import BUILD, CommandTest, example

DRAWING = shlex.join(map(str, example("layers", "--frames", "2")))
# Every write to a file then fails, as on a full disk.
FULL_DISK = "trap '' XFSZ; ulimit -f 0"


class UnwritableReports(CommandTest):
    def assert_draws_and_fails(self, done):
        self.assertIn("drawn", done.stdout)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertRegex(done.stderr, "tilepipe: cannot write")

    def run_shell(self, options, script):
        return self.execute(
            [BUILD / "tilepipe", "run", *options, "--", "sh", "-c", f"{script} && echo drawn"]
        )

    def test_its_folder_goes_while_the_program_runs(self):
        for option in "--json", "--html":
            with self.subTest(option):
                (self.folder / "reports").mkdir()
                self.assert_draws_and_fails(
                    self.run_shell([option, "reports/report"], f"{DRAWING} && rm -r reports")
                )

    def test_the_disk_is_full_for_the_program(self):
        self.assert_draws_and_fails(self.run_shell(["--json", "report.json"], f"{FULL_DISK}; {DRAWING}"))

    def test_the_disk_is_full_without_the_command(self):
        done = self.execute(
            ["sh", "-c", f"{FULL_DISK}; {DRAWING}"],
            VK_DRIVER_FILES=str(BUILD / "tilepipe_icd.json"),
            TILEPIPE_JSON="report.json",
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, "tilepipe: cannot write")


if __name__ == "__main__":
    unittest.main()
