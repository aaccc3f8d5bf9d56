"""Writes the C table of the built-in profiles: embed.py OUTPUT.c PROFILE.ini..."""

import json
import sys
from pathlib import Path


def table_row(path: Path) -> str:
    lines = path.read_text(encoding="ascii").splitlines(keepends=True)
    text = "\n".join(f"     {json.dumps(line)}" for line in lines)
    return f"    {{{json.dumps(path.stem)},\n{text}}},\n"


def main(output: str, *profiles: str) -> None:
    rows = "".join(table_row(Path(profile)) for profile in profiles)
    Path(output).write_text(
        "/* Generated from profiles/ by embed.py. */\n"
        '#include "model/profile/profile.h"\n\n'
        f"const struct tp_builtin_profile tp_builtin_profiles[] = {{\n{rows}}};\n"
        "const size_t tp_builtin_profile_count = TP_COUNT_OF(tp_builtin_profiles);\n",
        encoding="ascii",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
