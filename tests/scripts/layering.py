"""Dependencies point one way: each folder may include only from those listed for it."""

import re
import sys

from common import ROOT

MAY_INCLUDE = {
    "src": {
        "base": "",
        "directive": "base",
        "ir": "base directive",
        "front": "base directive ir",
        "analysis": "base directive ir",
        "residency": "base directive ir analysis",
        "plan": "base directive ir analysis residency",
        "emit": "base directive ir analysis residency plan",
        "driver": "base front plan emit",
    },
    "runtime": {
        "base": "",
        "shape": "base",
        "track": "base",
        "backend": "base",
        "memory": "base shape track",
        "launch": "base shape track memory",
        "library": "base track memory launch",
    },
}


def violations(tree, path):
    layer = path.relative_to(ROOT / tree).parts[0]
    if layer not in MAY_INCLUDE[tree]:
        yield "its folder has no place among the layers"
        return
    allowed = {layer, *MAY_INCLUDE[tree][layer].split()}
    for bracket, name in re.findall(r'^\s*#\s*include\s*([<"])(.*?)[>"]', path.read_text(), re.M):
        folder = name.removeprefix("../").partition("/")[0]
        if folder == "clang-c" and layer != "front":
            yield f"only src/front may include {name}"
        elif bracket == '"' and folder in {"..", *MAY_INCLUDE[tree]} - allowed:
            yield f"{layer} may not include {name}"


files = [(tree, path) for tree in MAY_INCLUDE for path in sorted((ROOT / tree).rglob("*"))
         if path.suffix in (".c", ".h", ".cpp")]
found = [f"{path.relative_to(ROOT)}: {problem}"
         for tree, path in files for problem in violations(tree, path)]
sys.exit("\n".join(found) if found or not files else 0)
