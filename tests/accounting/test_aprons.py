"""`native` against the engine's counters, on the tile-shading tests, whose shaders read their aprons."""

import unittest

from support import BUILD
from test_passes import PassTest


class Aprons(PassTest):
    def test_the_trace_matches_the_counters(self):
        program = BUILD / "tests/vulkan/tile_shading/test_tile_shading"
        options = ["--gpu", "native", "--frames", "all", "--json", "report.json"]
        self.errors = self.tilepipe("run", *options, program, TILEPIPE_DEBUG="counters").stderr
        passes = [each for frame in self.load()["frames"] for each in frame["passes"]]
        self.assert_native_matches_counters([each for each in passes if each["kind"] == "render"])


if __name__ == "__main__":
    unittest.main()
