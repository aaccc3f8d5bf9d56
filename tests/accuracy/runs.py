"""Runs an example under `tilepipe run`, for the scripts that compare the models with what is known."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ["TEST_BUILD_FOLDER"])


@functools.cache
def frame(command, gpus, index=0):
    """One frame of the report."""
    name, *options = command.split()
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("TILEPIPE_", "VK_"))}
    variables["TILEPIPE_CACHE_DIR"] = str(BUILD / "tests/examples/cache")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        words = [BUILD / "tilepipe", "run", "--gpu", gpus, "--frames", "all", "--json", report, "--"]
        words += [BUILD / "examples" / name, *options, "--frames", str(index + 1)]
        done = subprocess.run(words, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(report.read_text())["frames"][index]
