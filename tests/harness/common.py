"""What the test runners share."""

import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77
# Options that say where things are, and so must survive into a test.
KEPT_SETTINGS = ("GPUPP_NVCC", "GPUPP_HIPCC", "GPUPP_SYCLCXX", "GPUPP_CLANG_RESOURCE_DIR")


class Failure(Exception):
    """A test did not hold."""


def require(condition, message):
    if not condition:
        raise Failure(message)


def environment(**settings):
    """This process's environment without the caller's own GPUPP_ settings, plus `settings`."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith("GPUPP_") or name in KEPT_SETTINGS}
    return {**kept, "GPUPP_VERIFY_STAGES": "1", **settings}


def run(command, folder=None, **settings):
    return subprocess.run([str(word) for word in command], cwd=folder, env=environment(**settings),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", check=False)


def run_to_success(command, folder=None, **settings):
    result = run(command, folder, **settings)
    require(result.returncode == 0, f"{shlex.join(map(str, command))}\n"
                                    f"ended with status {result.returncode}\n{result.stderr[-6000:]}")
    return result


class Notes:
    """The `// key` and `// key: value` lines of a test file."""

    def __init__(self, path):
        self.text = path.read_text(errors="replace")

    def values(self, key):
        return re.findall(rf"^// {key}: ?(.*)$", self.text, re.M)

    def words(self, key):
        return shlex.split(" ".join(self.values(key)))

    def has(self, key):
        return re.search(rf"^// {key}(:.*)?$", self.text, re.M) is not None
