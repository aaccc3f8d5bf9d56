"""Each stated limit on shaders, met and passed, under caps on memory, stack and CPU time."""

import os
import struct
import tempfile
import unittest

import large_shaders as large
from caps import MIB, run_capped

# The driver's libraries and its queue's stack take about 130 MiB of this.
SMALL_MIB = 192
LARGE_MIB = 512


def run(code, memory_MiB, groups):
    # Each further thread would reserve a stack and a heap.
    variables = os.environ | {"TILEPIPE_THREADS": "1", "MALLOC_ARENA_MAX": "1", "TILEPIPE_DEBUG": "nocache"}
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        command = [os.environ["DISPATCH"], file.name, str(groups)]
        return run_capped(command, memory_MiB, input=struct.pack("<16I", *range(16)), env=variables)


class Capped(unittest.TestCase):
    def accept(self, code, memory_MiB=SMALL_MIB, groups=0):
        """With no workgroups the pipeline is made, and no machine code."""
        done = run(code, memory_MiB, groups)
        self.assertEqual(done.returncode, 0, done.stderr)
        return list(struct.unpack("<16I", done.stdout))

    def refuse(self, reason, code, memory_MiB=SMALL_MIB, groups=0):
        done = run(code, memory_MiB, groups)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(reason, done.stderr.decode())


class Limits(Capped):
    def test_size(self):
        self.refuse("larger than 67108864 bytes", large.padded(64 * MIB + 4), LARGE_MIB)
        self.accept(large.padded(64 * MIB), LARGE_MIB)

    def test_ids(self):
        self.refuse("more than 4194304 ids", large.with_bound(4_194_305))
        self.accept(large.with_bound(4_194_304), LARGE_MIB)

    def test_nesting(self):
        for shape, weight in [(large.nested_calls, 1), (large.nested_ifs, 1), (large.nested_loops, 2)]:
            with self.subTest(shape.__name__):
                self.refuse("nest more than 2200 deep", shape(2200 // weight + 1))
                self.accept(shape(2200 // weight - 2))

    def test_nesting_of_types(self):
        self.refuse("nest more than 256 deep", large.nested_types(257))
        self.accept(large.nested_types(256))

    def test_scalars(self):
        self.refuse("more than 1048576 scalars", large.null_array(1_000_000_000))
        self.refuse("more than 1048576 scalars", large.indexed_array(1_048_577))
        self.accept(large.null_array(1_048_576))

    def test_instructions(self):
        self.refuse("more than 2097152 instructions", large.call_tree(60))
        self.refuse("more than 2097152 instructions", large.call_tree(11, "OpNop\n" * 1024))
        self.accept(large.call_tree(11, "OpNop\n" * 1000))

    def test_operations(self):
        self.refuse("more than 1048576 operations", large.array_copies(257), LARGE_MIB)
        self.accept(large.array_copies(255), LARGE_MIB)

    def test_operations_of_one_instruction_are_not_made(self):
        self.refuse("more than 1048576 operations", large.array_copies(1, length=1_048_576))

    def test_memory_for_reading(self):
        self.refuse("more than 128 MiB", large.null_arrays(16), LARGE_MIB)
        self.accept(large.null_arrays(15), LARGE_MIB)

    def test_steps(self):
        self.refuse("more than 8388608 steps", large.copied_values(2048))
        self.accept(large.copied_values(2000))

    def test_invocations(self):
        self.refuse("1 to 1024 invocations", large.workgroup(1025))
        self.accept(large.workgroup(1024))

    def test_workgroup_memory(self):
        self.refuse("more than 1048576 bytes of workgroup memory", large.shared_array(MIB + 4))
        self.assertEqual(self.accept(large.shared_array(MIB), groups=1), list(range(16)))

    def test_private_arrays(self):
        lane_words = 16 * MIB // 16 // 4
        self.refuse("device is lost", large.indexed_array(lane_words + 1), groups=1)
        self.assertEqual(
            self.accept(large.indexed_array(lane_words - 64), LARGE_MIB, groups=1), list(range(16))
        )


class Growth(Capped):
    """Work that grew with the square of these sizes would pass the cap on time, or the limit on steps."""

    def test_the_widest_switch_that_spirv_allows(self):
        self.accept(large.wide_switch(16383))
        self.assertEqual(self.accept(large.wide_switch(100), groups=1), list(range(1, 17)))

    def test_a_long_row_of_breaks(self):
        self.accept(large.row_of_breaks(30000))

    def test_many_values_that_live_through_many_branches(self):
        count = 1800
        sums = [sum(range(count)) - number for number in range(16)]
        self.assertEqual(self.accept(large.row_of_branches(count), groups=1), sums)

    def test_the_widest_block_that_spirv_allows(self):
        self.accept(large.wide_block(16383), LARGE_MIB)

    def test_long_code_in_deep_calls(self):
        self.accept(large.long_code_in_deep_calls(2000), LARGE_MIB)


if __name__ == "__main__":
    unittest.main()
