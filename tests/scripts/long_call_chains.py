"""A chain of functions, each with a global of its own, translates in modest memory and runs."""

import resource
import subprocess
from pathlib import Path

from common import require, run_to_success

MEMORY_LIMIT = 1 << 20  # KiB; a cost that is quadratic in 2,000 functions is several times that
LAUNCH = "\n#pragma gpu_launch\nfor (int i = 0; i < 100; i++)"
LINKS = {
    "reads": "static double g{k} = {k}; static double f{k}(double x) {{ return g{k} + {next}; }}",
    "tables": "double g{k}[2] = {{{k}, 1}}; double f{k}(double x) {{ return g{k}[x > 9] + {next}; }}",
    "temporaries": "static double g{k};"
                   "static double f{k}(double x) {{ g{k} = x + {k}; return g{k} + {next}; }}",
    "launches": "static double g{k}; static double f{k}(double x) {{" + LAUNCH +
                "{{ g{k} = x + i; a[i] += g{k}; }} return {next}; }}",
}


def program(kind, length):
    links = [LINKS[kind].format(k=k, next=f"f{k - 1}(x)" if k else "x") for k in range(length)]
    call = f"f{length - 1}(1);" if kind == "launches" else f"{LAUNCH} a[i] = f{length - 1}(i);"
    Path("chain.c").write_text("\n".join(
        ["#include <stdio.h>", "static double a[100];", *links,
         f'int main(void) {{ {call} printf("%g %g\\n", a[5], a[99]); }}']))


for kind in LINKS:
    program(kind, 2000)
    subprocess.run(["env", "-u", "GPUPP_VERIFY_STAGES", "gpupp", "chain.c"], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    require(peak < MEMORY_LIMIT, f"{kind}: gpupp took {peak} KiB")

for kind in ("reads", "tables", "temporaries"):
    program(kind, 80)
    run_to_success(["cc", "-w", "chain.c", "-o", "serial"])
    run_to_success(["gpupp-cc", "--backend=emu", "chain.c", "-o", "launched"])
    given = run_to_success(["./launched"], GPUPP_OFFLOAD="require").stdout
    require(given == run_to_success(["./serial"]).stdout, f"{kind}: {given}")
