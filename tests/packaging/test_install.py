"""What `make install` leaves. Arguments: the build directory, list_devices, the mock GPU, an example."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, LIST_DEVICES, MOCK_GPU, EXAMPLE = (str(Path(argument).resolve()) for argument in sys.argv[1:])
MANIFEST = "share/vulkan/icd.d/tilepipe_icd.json"


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
    environment |= {"VK_LOADER_LAYERS_DISABLE": "~implicit~", "TILEPIPE_DEBUG": "nocache", **variables}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(ROOT / "scripts/package", BUILD, "install", cls.scratch / "first")
        cls.prefix = (cls.scratch / "first").rename(cls.scratch / "moved elsewhere")
        cls.command = cls.prefix / "bin/tilepipe"

    def test_a_moved_prefix_draws_with_its_own_driver(self):
        report = self.scratch / "report.json"
        run(self.command, "run", "--json", report, "--", EXAMPLE, "--size", "64x64")
        self.assertTrue(json.loads(report.read_text())["frames"])
        library = json.loads((self.prefix / MANIFEST).read_text())["ICD"]["library_path"]
        self.assertTrue(
            (self.prefix / MANIFEST).parent.joinpath(library).resolve().is_relative_to(self.prefix)
        )

    def test_only_the_systems_libraries_are_linked(self):
        for binary in (self.command, *self.prefix.rglob("*.so")):
            for library in re.findall(r"=> (\S+)", run("ldd", binary)):
                self.assertRegex(library, "^(/usr)?/lib")

    def test_the_licences_come_along(self):
        texts = "".join(path.read_text() for path in (self.prefix / "share/doc").rglob("*") if path.is_file())
        for phrase in "Permission is hereby granted", "LLVM Exceptions", "Version 2.0, January 2004":
            self.assertIn(phrase, texts)

    def test_a_real_gpu_stays_the_first_device(self):
        mock = self.scratch / "mock.json"
        icd = {"library_path": MOCK_GPU, "api_version": "1.0.0"}
        mock.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": icd}))
        for manifests in (f"{mock}:{self.prefix / MANIFEST}", f"{self.prefix / MANIFEST}:{mock}"):
            self.assertRegex(run(LIST_DEVICES, VK_DRIVER_FILES=manifests), "^mock GPU\ntilepipe")

    def test_the_man_page_has_every_option_and_variable(self):
        page = (self.prefix / "share/man/man1/tilepipe.1").read_text().replace("\\-", "-")
        options = re.findall(r"--[a-z-]+", run(self.command, "run", "--help"))
        variables = re.findall(r'"(TILEPIPE_[A-Z_]+)"', (ROOT / "src/util/settings.c").read_text())
        self.assertTrue(options and variables)
        self.assertEqual([word for word in options + variables if word not in page], [])

    def complete(self, line):
        script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _tilepipe tilepipe "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completions = self.prefix / "share/bash-completion/completions/tilepipe"
        return run("bash", "-c", script, "bash", completions, *line.split()).split()

    def test_bash_completes_commands_options_and_gpus(self):
        self.assertEqual(self.complete("tilepipe ru"), ["run"])
        self.assertEqual(self.complete("tilepipe run --fr"), ["--frames"])
        self.assertEqual(self.complete("tilepipe run --gpu imr"), ["imr-uncached"])
        self.assertEqual(self.complete("tilepipe gpus nat"), ["native"])
        self.assertEqual(self.complete("tilepipe run --json na"), [])

    def test_uninstalling_removes_its_files_and_no_others(self):
        prefix = self.scratch / "shared"
        other = prefix / "share/vulkan/icd.d/other.json"
        run(ROOT / "scripts/package", BUILD, "install", prefix)
        other.touch()
        run(ROOT / "scripts/package", BUILD, "uninstall", prefix)
        self.assertEqual(
            [path for path in prefix.rglob("*") if path.is_file() or "tilepipe" in path.name], [other]
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
