"""Runs a program on an X server of its own: with_x_server.py PROGRAM [XVFB_OPTION...]."""

import os
import subprocess
import sys

program, *options = sys.argv[1:]
command = ["Xvfb", "-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset", *options]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        number = server.stdout.readline().strip()
        status = subprocess.run([program], env={**os.environ, "DISPLAY": f":{number}"}).returncode
    finally:
        server.terminate()
sys.exit(status)
