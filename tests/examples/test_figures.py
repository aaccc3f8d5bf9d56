"""Figures that follow from arithmetic alone."""

import itertools
import re
import unittest

from harness import TILEPIPE, draw

PIXELS = 2400 * 1080
SURFACE_B = 4 * PIXELS  # one RGBA8 or D32 attachment
# Attachment traffic does not depend on how many triangles fill the view.
FEW_TRIANGLES = "--objects 60 --detail 6"


def report(command, gpus="native"):
    return draw(f"{command} --size 2400x1080", TILEPIPE, f"--gpu {gpus} --frames all")


def traffic_B(result, gpu="native", directions=("read", "write")):
    """Colour and depth."""
    figures = [each["gpus"][gpu] for each in result.passes()]
    return sum(each[way][kind] for each in figures for way in directions for kind in ("color", "depth"))


def only_render_pass(result, gpu):
    (figures,) = (each["gpus"][gpu] for each in result.passes() if each["kind"] == "render")
    return figures


class Layers(unittest.TestCase):
    def test_back_to_front(self):
        result = report("layers --order 012", "imr-uncached,mali-g76")
        # Two clears, then a depth read, a depth write and a colour write for each of three layers.
        self.assertEqual(traffic_B(result, "imr-uncached"), (2 + 3 * 3) * SURFACE_B)
        self.assertEqual(only_render_pass(result, "mali-g76")["tiles"], 150 * 68)

    def test_native_pays_for_one_layer_in_any_order(self):
        for order in map("".join, itertools.permutations("012")):
            with self.subTest(order=order):
                result = report(f"layers --order {order}")
                self.assertEqual(traffic_B(result), SURFACE_B)
                self.assertEqual(only_render_pass(result, "native")["fragments_shaded"], PIXELS)


class OnTheTile(unittest.TestCase):
    def test_only_the_final_picture_moves(self):
        for command in (
            "deferred --way subpasses",
            "deferred --way local-read",
            "hdr_resolve",
            "transparency",
        ):
            with self.subTest(command=command):
                self.assertEqual(traffic_B(report(command)), SURFACE_B)

    def test_two_passes_store_and_load_the_gbuffer(self):
        self.assertEqual(traffic_B(report("deferred --way two-passes")), SURFACE_B + 2 * 5 * SURFACE_B)

    def test_resolve_at_write_back(self):
        result = report(f"forward --msaa pass {FEW_TRIANGLES}")
        self.assertEqual(traffic_B(result), SURFACE_B)
        self.assertEqual(
            re.findall(r"committed for (\w+): (\d+) B", result.output), [("depth", "0"), ("samples", "0")]
        )

    def test_resolve_by_command(self):
        result = report(f"forward --msaa command {FEW_TRIANGLES}")
        self.assertEqual(traffic_B(result, directions=["read"]), 4 * SURFACE_B)
        self.assertEqual(traffic_B(result, directions=["write"]), SURFACE_B + 4 * SURFACE_B)


class TileShaders(unittest.TestCase):
    def test_no_gbuffer_bytes_move(self):
        result = report("tile_lights --way tile")
        self.assertEqual(traffic_B(result), SURFACE_B)
        self.assertEqual(only_render_pass(result, "native")["write"]["texture"], 0)

    def test_a_dispatch_reads_the_same_lights_on_the_tile_as_after_the_pass(self):
        def buffer_reads_B(way):
            result = draw(f"tile_lights --way {way} --size 256x128", TILEPIPE, "--gpu native --frames all")
            return sum(each["gpus"]["native"]["read"]["buffer"] for each in result.passes())

        self.assertAlmostEqual(buffer_reads_B("tile") / buffer_reads_B("memory"), 1, delta=0.01)

    def test_mean_luminance_is_the_picture_s(self):
        for way in ("tile", "memory"):
            with self.subTest(way=way):
                result = draw(f"luminance --way {way} --size 411x231", TILEPIPE)
                rgb = result.picture.rgb
                pixels = list(zip(rgb[0::3], rgb[1::3], rgb[2::3], strict=True))
                mean = sum((54 * red + 183 * green + 19 * blue) // 256 for red, green, blue in pixels) / len(
                    pixels
                )
                self.assertIn(f"mean luminance: {mean:.4f}\n", result.output)


class Compute(unittest.TestCase):
    def test_reduction(self):
        self.assertEqual(draw("reduction", TILEPIPE).output, "sum: 50331645\n")


if __name__ == "__main__":
    unittest.main()
