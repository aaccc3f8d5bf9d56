"""Compute shaders that divide by zero, loop for long or for ever, or are as large as the limits allow."""

import math
import os
import unittest
from unittest import mock

from shaders import MASK, ProgramError, compile_glsl, evaluate, run_on

HEAD = "layout(local_size_x = 40) in; layout(binding = 0) buffer Data { uint data[]; };"


def watched(limit_ms):
    return mock.patch.dict(os.environ, TILEPIPE_WATCHDOG_MS=str(limit_ms))


def counting(steps):
    return compile_glsl(f"""{HEAD}
        void main() {{
            uint id = gl_LocalInvocationIndex, x = data[id];
            for (uint i = 0; i < {steps} + id; i++)
                x = x * 3 + 1;
            barrier();
            data[id] = x;
        }}""")


def counted(steps):
    """What `counting` makes of zeros: a geometric series."""
    return [(pow(3, steps + id, 2**33) - 1) // 2 for id in range(40)]


class HostileShaders(unittest.TestCase):
    def test_division_never_traps(self):
        """The quotients are undefined; the last expression shows that the shader went on."""
        types = ["uint", "int", "int8_t", "int16_t", "int64_t", "uint64_t"]
        quotients = [f"{kind}(a) {sign} {kind}(b)" for kind in types for sign in "/%"]
        uniform = [
            "int(data[0]) / int(data[1])",
            "(int64_t(data[0]) << 32) / int(data[1])",
            "data[0] % data[2]",
        ]
        rows = [(1 << 31, MASK, 0), (7, 0, 1), (0, 0, 2), (0x8080, MASK, 3)] * 4
        self.assertEqual(evaluate("uint", "I", [*quotients, *uniform, "c + 1"], rows)[-1], [1, 2, 3, 4] * 4)

    def test_indices_from_floats_that_are_not_finite(self):
        table = "const float table[] = {5, 5, 5, 5, 5, 5};"
        rows = [(x, 0, 0) for x in [math.nan, math.inf, -math.inf, 1e30]] * 4
        self.assertEqual(evaluate("float", "f", ["table[int(a)]"], rows, table), [[5] * 16])

    def test_long_loops_run_to_their_end(self):
        self.assertEqual(run_on("I", counting(3_000_000), [0] * 40), counted(3_000_000))

    def test_the_watchdog_leaves_loops_in_time_alone(self):
        with watched(60_000):
            self.assertEqual(run_on("I", counting(100_000), [0] * 40), counted(100_000))

    def test_the_watchdog_names_the_shader_and_loses_the_device(self):
        for loop in [
            "while (data[0] == 0) atomicAdd(data[1], 1);",
            "while (data[0] == 0) { data[1]++; barrier(); }",
            "if (gl_LocalInvocationIndex == 33) while (atomicOr(data[0], 0) == 0) {}",
        ]:
            module = compile_glsl(f"{HEAD} void main() {{ {loop} }}")
            message = '(?s)the compute shader "main" .* more than 50 ms.*device is lost'
            with self.subTest(loop), watched(50), self.assertRaisesRegex(ProgramError, message):
                run_on("I", module, [0, 0], groups=1000)

    def test_deep_nesting_within_the_limit(self):
        depth = 200
        body = "".join(f"if (x > {i}) {{ y += x;" for i in range(depth)) + "}" * depth
        module = compile_glsl(f"""{HEAD}
            void main() {{
                uint id = gl_LocalInvocationIndex, x = data[id], y = 0;
                {body}
                data[id] = y;
            }}""")
        inputs = range(0, 400, 10)
        self.assertEqual(run_on("I", module, inputs), [x * min(x, depth) for x in inputs])


if __name__ == "__main__":
    unittest.main()
