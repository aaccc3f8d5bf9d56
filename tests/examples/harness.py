"""Runs programs on tilepipe and on lavapipe. Meson names the folders and files in variables."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from pictures import Picture, psnr_dB, read_png

BUILD = Path(os.environ["TEST_BUILD_FOLDER"])
TOOLS = Path(os.environ["TEST_TOOLS_PREFIX"])
TILEPIPE = {"VK_DRIVER_FILES": str(BUILD / "tilepipe_icd.json")}
# In a sanitizer build, its leaks are not ours to report.
LAVAPIPE = {"VK_DRIVER_FILES": os.environ["TEST_LAVAPIPE_MANIFEST"], "LSAN_OPTIONS": "detect_leaks=0"}
LEAST_PSNR_DB = 40
VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation"
# Layer 1.4.341 does not track per-tile execution. There the specification allows a dispatch inside a
# render pass and counts compute as a framebuffer-space stage, and the layer reports both.
PER_TILE_FALSE_ALARMS = {
    "luminance --way tile": "VUID-vkCmdPipelineBarrier2-srcStageMask-09556",
    "tile_lights --way tile": "VUID-vkCmdPipelineBarrier2-srcStageMask-09556,VUID-vkCmdDispatch-None-10672",
}
# Debian 12's layer is older than local reads, and takes them for these mistakes. It wants colons.
LOCAL_READ_FALSE_ALARMS = (
    "VUID-VkDeviceCreateInfo-pNext-pNext:VUID-VkGraphicsPipelineCreateInfo-pNext-pNext:"
    "VUID-VkGraphicsPipelineCreateInfo-renderPass-06061:VUID-vkCmdPipelineBarrier2-None-06191"
)


class Result(NamedTuple):
    picture: Picture
    output: str
    errors: str
    report: dict | None

    def passes(self):
        return [each for frame in self.report["frames"] for each in frame["passes"]]

    def counters(self):
        """The engine's own counters for each render pass, with TILEPIPE_DEBUG=counters."""
        lines = re.findall(r"counters: (.*)", self.errors)
        return [{name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)} for line in lines]


def run(command, variables):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("TILEPIPE_", "VK_"))
    }
    defaults = {"TILEPIPE_CACHE_DIR": str(BUILD / "tests/examples/cache"), "NODEVICE_SELECT": "1"}
    done = subprocess.run(command, env=inherited | defaults | variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def example(command):
    name, *options = command.split()
    return [BUILD / "examples" / name, *options]


def draw(command, variables, report_options=None):
    """Runs an example, under `tilepipe run` if there are options for that."""
    with tempfile.TemporaryDirectory() as folder:
        picture, report = Path(folder, "picture.png"), Path(folder, "report.json")
        words = [*example(command), "--output", picture]
        if report_options:
            words = [BUILD / "tilepipe", "run", *report_options.split(), "--json", report, "--", *words]
        done = run(words, variables)
        figures = json.loads(report.read_text()) if report_options else None
        return Result(read_png(picture), done.stdout, done.stderr, figures)


def draw_validated(command, variables):
    """Runs an example on tilepipe under the validation layer, whose findings go to standard output."""
    layer = json.loads((TOOLS / "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json").read_text())
    # The manifest has a bare file name, which is not found outside the system's own folders.
    library = TOOLS / "lib" / layer["layer"]["library_path"]
    if library.exists():
        layer["layer"]["library_path"] = str(library)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "layer.json").write_text(json.dumps(layer))
        # The driver would load the system's C++ library first, and that may be too old for the layer.
        for cxx_library in TOOLS.glob("lib/libstdc++.so.6"):
            Path(folder, cxx_library.name).symlink_to(cxx_library)
        validation = {
            "LD_LIBRARY_PATH": folder,
            "VK_LAYER_PATH": folder,
            "VK_INSTANCE_LAYERS": VALIDATION_LAYER,
            "VK_LAYER_VALIDATE_SYNC": "1",
            "VK_LOADER_DEBUG": "layer,error",
        }
        for form, identifiers in PER_TILE_FALSE_ALARMS.items():
            if command.startswith(form):
                validation["VK_LAYER_MESSAGE_ID_FILTER"] = identifiers
        if "local-read" in command and layer["layer"]["api_version"].startswith("1.3."):
            validation["VK_LAYER_MESSAGE_ID_FILTER"] = LOCAL_READ_FALSE_ALARMS
        result = draw(command, TILEPIPE | validation | variables)
    # The loader carries on without a layer that it cannot open.
    assert f'Insert instance layer "{VALIDATION_LAYER}"' in result.errors, result.errors
    return result


class PictureTest(unittest.TestCase):
    def assert_alike(self, picture, reference, least_dB=LEAST_PSNR_DB):
        self.assertGreater(len(set(reference.rgb)), 4, "the reference is all but blank")
        self.assertGreaterEqual(psnr_dB(picture, reference), least_dB)

    def assert_valid(self, result):
        self.assertNotRegex(result.output, r"Validation|VUID|SYNC-")
