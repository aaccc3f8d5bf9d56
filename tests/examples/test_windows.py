"""Programs that present to an X server: vkcube, and an example with --window."""

import contextlib
import ctypes
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, LAVAPIPE, LEAST_PSNR_DB, TILEPIPE, PictureTest, draw_validated, run
from pictures import psnr_dB, read_xwd

SIDE_PX = 600
VKCUBE_SIDE_PX = 500  # its window is 100 pixels from the screen's corner
FRAME_COUNT = 10


def vkcube(frame_count=FRAME_COUNT):
    return ["vkcube", "--c", str(frame_count)]


class Screen:
    """An Xvfb server whose screen keeps the last picture of a window that has closed."""

    def __init__(self, cleanups):
        self.folder = Path(cleanups.enter_context(tempfile.TemporaryDirectory()))
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-fbdir", self.folder]
        command += ["-screen", "0", f"{SIDE_PX}x{SIDE_PX}x24"]
        server = cleanups.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        cleanups.callback(server.terminate)
        self.variables = {"DISPLAY": f":{int(server.stdout.readline())}"}
        self.cover_root(cleanups)

    def cover_root(self, cleanups):
        # The server repaints the root window when it is exposed, but not a window that has no background.
        self.xcb = xcb = ctypes.CDLL("libxcb.so.1")
        xcb.xcb_connect.restype = xcb.xcb_get_setup.restype = ctypes.c_void_p
        xcb.xcb_setup_roots_iterator.restype = ScreenIterator
        self.connection = ctypes.c_void_p(xcb.xcb_connect(self.variables["DISPLAY"].encode(), None))
        cleanups.callback(xcb.xcb_disconnect, self.connection)
        assert not xcb.xcb_connection_has_error(self.connection)
        root = xcb.xcb_setup_roots_iterator(ctypes.c_void_p(xcb.xcb_get_setup(self.connection))).root[0]
        window = xcb.xcb_generate_id(self.connection)
        xcb.xcb_create_window(self.connection, 0, window, root, 0, 0, SIDE_PX, SIDE_PX, 0, 0, 0, 0, None)
        xcb.xcb_map_window(self.connection, window)
        self.wait_for_server()

    def wait_for_server(self):
        self.xcb.xcb_request_check(self.connection, self.xcb.xcb_no_operation_checked(self.connection))

    def picture(self):
        self.wait_for_server()
        return read_xwd(self.folder / "Xvfb_screen0")


class ScreenIterator(ctypes.Structure):
    _fields_ = [
        ("root", ctypes.POINTER(ctypes.c_uint32)),
        ("remaining", ctypes.c_int),
        ("index", ctypes.c_int),
    ]


def last_picture(command, driver):
    with contextlib.ExitStack() as cleanups:
        screen = Screen(cleanups)
        run(command, driver | screen.variables)
        return screen.picture()


class Vkcube(PictureTest):
    @classmethod
    def setUpClass(cls):
        cls.alone = last_picture(vkcube(), TILEPIPE)

    def test_looks_as_on_lavapipe(self):
        reference = last_picture(vkcube(), LAVAPIPE)
        # Lavapipe drops the few frames that are still queued when the swapchain is destroyed.
        picture = self.alone
        for dropped in range(1, 5):
            if psnr_dB(picture, reference) < LEAST_PSNR_DB:
                picture = last_picture(vkcube(FRAME_COUNT - dropped), TILEPIPE)
        self.assert_alike(picture, reference)

    def test_under_tilepipe_run(self):
        with tempfile.NamedTemporaryFile(suffix=".json") as report:
            command = [BUILD / "tilepipe", "run", "--gpu", "native", "--frames", "all", "--json", report.name]
            self.assertEqual(last_picture([*command, "--", *vkcube()], {}), self.alone)
            frames = json.loads(Path(report.name).read_text())["frames"]
        drawn = [each for frame in frames for each in frame["passes"] if each["kind"] == "render"]
        self.assertEqual(
            [each["gpus"]["native"]["write"]["color"] for each in drawn],
            [4 * VKCUBE_SIDE_PX**2] * FRAME_COUNT,
        )


class Window(PictureTest):
    def test_shows_the_saved_picture(self):
        with contextlib.ExitStack() as cleanups:
            screen = Screen(cleanups)
            result = draw_validated(
                f"layers --window --frames 5 --size {SIDE_PX}x{SIDE_PX}", screen.variables
            )
            self.assertEqual(screen.picture(), result.picture)
        self.assert_valid(result)


if __name__ == "__main__":
    unittest.main()
