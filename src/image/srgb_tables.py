"""Writes the sRGB tables that number.h declares. Decimal arithmetic makes them the same on every machine."""

import bisect
import struct
import sys
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

STEPS = 4096


def to_linear(encoded: Decimal) -> Decimal:
    if encoded <= Decimal("0.04045"):
        return encoded / Decimal("12.92")
    return ((encoded + Decimal("0.055")) / Decimal("1.055")) ** Decimal("2.4")


def nearest_float(value: Decimal) -> float:
    return float(struct.unpack("f", struct.pack("f", float(value)))[0])


def least_float_from(value: Decimal) -> float:
    nearest = nearest_float(value)
    if Decimal(nearest) >= value:
        return nearest
    bits = struct.unpack("I", struct.pack("f", nearest))[0]
    return float(struct.unpack("f", struct.pack("I", bits + 1))[0])


def table(declaration: str, values: Iterable[str]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"    {value},\n" for value in values) + "};\n"


def main() -> None:
    linear = [nearest_float(to_linear(Decimal(code) / 255)) for code in range(256)]
    thresholds = [least_float_from(to_linear((code + Decimal("0.5")) / 255)) for code in range(256)]
    step_codes = [bisect.bisect_right(thresholds, step / STEPS) for step in range(STEPS + 1)]
    Path(sys.argv[1]).write_text(
        '#include "image/number.h"\n'
        + f'_Static_assert(TP_SRGB_STEPS == {STEPS}, "The tables are made for this many steps");\n'
        + table("float tp_srgb_to_linear[256]", (value.hex() + "f" for value in linear))
        + table("float tp_srgb_thresholds[256]", (value.hex() + "f" for value in thresholds))
        + table("uint8_t tp_srgb_step_codes[TP_SRGB_STEPS + 1]", map(str, step_codes)),
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
