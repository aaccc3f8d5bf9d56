"""Runs a fuzz target on its seeds and cases. With --search it goes on from them, for FUZZ_SECONDS."""

import argparse
import os
import shutil
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", type=Path)
parser.add_argument("cases", type=Path, help="a folder, which need not exist")
parser.add_argument("seeds", type=Path, nargs="+")
parser.add_argument(
    "--search", type=Path, help="the folder that keeps the corpus; faults are saved beside it"
)
options = parser.parse_args()

arguments = options.seeds + sorted(options.cases.glob("*"))
if options.search:
    seconds = int(os.environ.get("FUZZ_SECONDS", "600"))
    options.search.mkdir(exist_ok=True)
    for path in arguments:
        shutil.copy(path, options.search)
    arguments = [
        options.search,
        f"-artifact_prefix={options.search}-",
        f"-max_total_time={seconds}" if seconds > 0 else "-runs=0",
        "-timeout=60",
        "-close_fd_mask=2",
        "-print_final_stats=1",
    ]
os.environ.setdefault("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1")
os.execv(options.program, [options.program, *arguments])
