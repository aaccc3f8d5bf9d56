"""`tilepipe run` on an example that only a recent glslang builds."""

import unittest

from support import CommandTest, example
from test_run import passes


class TileShader(CommandTest):
    def test_its_own_accesses_count(self):
        report = self.report("--gpu native,adreno-750", example("luminance", "--way", "tile"))
        (render,) = passes(report, "render")
        self.assertEqual(render["gpus"]["adreno-750"]["mode_reason"], "tile shading")
        self.assertGreater(render["gpus"]["native"]["write"]["buffer"], 0)


if __name__ == "__main__":
    unittest.main()
