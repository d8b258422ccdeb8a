"""Follows the README, the tutorial and the other worked pages as a reader would. A fenced block says what to do:

    c FILE       save it as FILE
    diff FILE    make that change to FILE
    cuda FILE    gpupp --plain must generate this text as part of FILE
    console      run each `$ ` line; it must print the lines below it, where `...` is any text

Lines may come in any order, and times may differ. Other blocks are not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from common import ROOT, Failure, require, run_to_success

TIME = re.compile(r"\b\d+\.\d{3}\b")


def save(name, text):
    Path(name).write_text(text)


def change(name, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] in " " + sign)
                for sign in "-+")
    text = Path(name).read_text()
    require(text.count(old) == 1, f"{name} does not hold this exactly once:\n{old}")
    save(name, text.replace(old, new))


def generate(name, excerpt):
    run_to_success(["gpupp", "--plain", name.replace(".kernels.cu", ".c")])
    text = Path(name).read_text()
    pattern = ".*".join(map(re.escape, excerpt.split("...")))
    require(re.search(pattern, text), f"the kernel that is shown is not in {name}:\n{text}")


def without_times(line):
    return " ".join(TIME.sub("TIME", line).split())


def run_command(command, shown):
    offload = "auto" if "ran on the host" in shown else "require"
    result = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True, check=False, env={**os.environ, "GPUPP_OFFLOAD": offload})
    transcript = f"$ {command}\n{result.stdout}"
    require((result.returncode != 0) == (" error: " in shown),
            f"{transcript}ended with status {result.returncode}")
    require(shown or not result.stdout, f"{transcript}should print nothing")
    printed = [without_times(line) for line in result.stdout.splitlines()]
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, without_times(line).split("...")))
        require(any(re.fullmatch(pattern, other) for other in printed),
                f"{transcript}does not print:\n{line}")


def run_session(_, session):
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        run_command(command, shown)


ACTIONS = {"c": save, "diff": change, "cuda": generate, "console": run_session}


def follow(page, kinds_expected):
    blocks = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    require(kinds_expected <= {kind for kind, _, _ in blocks}, f"{page} has lost its examples")
    for kind, name, text in blocks:
        if kind in ACTIONS:
            ACTIONS[kind](name, text)


shutil.copytree(ROOT / "samples/dot", "samples/dot", ignore=shutil.ignore_patterns("dot"))
try:
    follow("README.md", {"c", "cuda", "console"})
    follow("docs/tutorial.md", {"c", "diff", "console"})
    follow("docs/generated-code.md", {"c", "cuda"})
    follow("docs/architecture.md", {"c", "console"})
except Failure as failure:
    sys.exit(str(failure))
