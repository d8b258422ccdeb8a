"""Dependencies point one way: each folder may include only from those listed for it, and no
includes run in a circle."""

import graphlib
import re
import sys
from pathlib import PurePath

from common import ROOT

TREE = "base directive ir"
FACTS = f"{TREE} algebra facts facts/flow facts/trace"
PLANNED = f"{FACTS} dependence footprint slice schedule plan"
MEMORY = "memory/blocks memory/coherence"

MAY_INCLUDE = {
    "src": {
        "base": "",
        "directive": "base",
        "ir": "base directive",
        "front/source": TREE,
        "front/lower": f"{TREE} front/source",
        "front": f"{TREE} front/source front/lower",
        "algebra": TREE,
        "facts": TREE,
        "facts/flow": f"{TREE} facts",
        "facts/trace": f"{TREE} algebra facts",
        "check": FACTS,
        "outline": f"{FACTS} check",
        "respell": f"{FACTS} outline dependence",
        "roles": f"{FACTS} outline",
        "dependence": f"{FACTS} outline",
        "idioms": f"{FACTS} check outline dependence",
        "repair": f"{FACTS} outline dependence footprint",
        "slice": f"{FACTS} dependence",
        "footprint": FACTS,
        "schedule": f"{FACTS} outline dependence footprint",
        "plan": f"{FACTS} check dependence footprint slice schedule",
        "residency": FACTS,
        "emit/cxx": f"{TREE} facts",
        "emit/common": "base plan",
        "emit/helpers": "base",
        "emit/device": f"{PLANNED} residency emit/cxx emit/common emit/helpers",
        "emit/host": f"{PLANNED} residency emit/common emit/device",
        "emit": f"{PLANNED} residency emit/common emit/helpers emit/device emit/host",
        "pipeline": f"{PLANNED} check outline respell roles idioms repair residency emit",
        "driver": "base directive front emit/helpers pipeline",
        "driver/cc": "base driver",
    },
    "runtime": {
        "base": "",
        "backend": "base",
        **{f"backend/{name}": "base backend" for name in ("cuda", "emu", "hip", "sycl")},
        "shape": "base",
        "track": "base",
        "profile": "base",
        "memory/transfer": "base",
        "memory/blocks": "base",
        "memory/coherence": "base track profile memory/transfer memory/blocks",
        "memory/host": f"base track {MEMORY}",
        "memory/mapping": f"base track {MEMORY} memory/host",
        "dependence": f"base {MEMORY} memory/mapping",
        "verify": "base memory/mapping",
        "launch": f"base shape profile {MEMORY} memory/host memory/mapping dependence verify",
        "library": "",
    },
    "include": {
        "gpupp/abi": "",
        "gpupp/api": "",
        ".": "gpupp/abi gpupp/api",
        "gpupp/dialect": "gpupp/abi",
        "gpupp/emu": "gpupp/abi gpupp/dialect",
        "gpupp/device": "gpupp/abi gpupp/dialect",
        "gpupp/stub": "gpupp/abi gpupp/dialect gpupp/device",
        "gpupp": ". gpupp/abi gpupp/dialect gpupp/device gpupp/stub",
    },
}


def includes(tree, path):
    """The names of the files of the same tree that it includes, and of libclang's."""
    for name in re.findall(r'^\s*#\s*include\s*[<"](.*?)[>"]', path.read_text(), re.M):
        found = [file.resolve() for file in (ROOT / tree / name, path.parent / name) if file.is_file()]
        if found:
            yield str(found[0].relative_to(ROOT / tree))
        elif name.startswith("clang-c/"):
            yield name


def breaches(layers, name, included):
    folder = str(PurePath(name).parent)
    if folder not in layers:
        yield "its folder has no place among the layers"
        return
    allowed = {folder, *layers[folder].split(), *(["clang-c"] if name.startswith("front/") else [])}
    yield from (f"{folder} may not include {other}" for other in included
                if str(PurePath(other).parent) not in allowed)


def circle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "a circle: " + " <- ".join(error.args[1])


def problems(tree, layers):
    graph = {str(path.relative_to(ROOT / tree)): list(includes(tree, path))
             for path in sorted((ROOT / tree).rglob("*"))
             if path.suffix in (".c", ".h", ".cpp", ".hpp", ".cuh")}
    if not graph:
        yield "it has no sources"
    for name, included in graph.items():
        yield from (f"{name}: {breach}" for breach in breaches(layers, name, included))
    yield from circle(graph)
    yield from circle({folder: allowed.split() for folder, allowed in layers.items()})


found = [f"{tree}/{problem}" for tree, layers in MAY_INCLUDE.items()
         for problem in problems(tree, layers)]
sys.exit("\n".join(found) or 0)
