"""Runs a program under caps on its memory, stack and CPU time."""

import os
import resource
import subprocess

MIB = 1 << 20
STACK_MIB = 1
# A sanitizer reserves terabytes, and multiplies every cost.
IS_SANITIZED = os.environ["TEST_SANITIZERS"] != "none"
# Several times what any case needs, and less than quadratic growth would.
CPU_S = 100 if IS_SANITIZED else 10


def run_capped(command, memory_MiB, **options):
    caps = {resource.RLIMIT_CPU: CPU_S}
    if not IS_SANITIZED:
        caps |= {resource.RLIMIT_AS: memory_MiB * MIB, resource.RLIMIT_STACK: STACK_MIB * MIB}

    def set_caps():
        for kind, cap in caps.items():
            resource.setrlimit(kind, (cap, cap))

    return subprocess.run(command, preexec_fn=set_caps, capture_output=True, check=False, **options)
