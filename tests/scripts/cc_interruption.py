"""An interrupted gpupp-cc ends its compilers, removes its temporary files and writes no output."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from common import ROOT, require


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        require(time.monotonic() < deadline, "waited in vain")
        time.sleep(0.02)


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


shutil.copytree(ROOT / "tests/scripts/support/project", ".", dirs_exist_ok=True)
temporary = Path("temporary").resolve()
temporary.mkdir()
slow = Path("slow-compiler").resolve()
slow.write_text('#!/bin/sh\ntouch "$TMPDIR/litter"\necho $$ >new\nmv new started\nexec sleep 600\n')
slow.chmod(0o755)

for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    started = Path("started")
    started.unlink(missing_ok=True)
    signal.signal(number, signal.SIG_DFL)
    build = subprocess.Popen(["gpupp-cc", "-c", "scale.c"],
                             env={**os.environ, "TMPDIR": str(temporary), "GPUPP_CXX": str(slow)})
    eventually(lambda: started.exists() or build.poll() is not None)
    build.send_signal(number)
    require(build.wait() == -number, f"status {build.returncode} after {number.name}")
    require(not list(temporary.iterdir()), "temporary files remain")
    require(not Path("scale.o").exists(), "an object was written")
    eventually(lambda: not is_running(int(started.read_text())))
