"""However a source is saved, it gives the same kernels; what is not C text, or is too deep, is refused."""

import re
import subprocess
from pathlib import Path

SOURCE = """\
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#define WIDE 64
void scale(int n, float *a, float *größe) {
    /* Over
       two lines. */
#pragma gpu_launch(block_size=WIDE, \\
                   inout(a[0:n]))
    for (int i = 0; i < n; i++) {
        // Above.

        a[i] *= 2.5f; // Beside.
    }
    _Pragma("gpu_launch") for (int i = 0; i < n; i++) größe[i] = a[i];
}
""".encode()


def translate(name, text):
    Path(name).write_bytes(text)
    return subprocess.run(["gpupp", f"./{name}"], capture_output=True, text=True, check=False)


def kernels(name, text):
    result = translate(name, text)
    assert result.returncode == 0, result.stderr
    stem = name.removesuffix(".c")
    subprocess.run(["gpupp-cc", "-c", f"./{stem}.host.c", "-o", "host.o"], check=True)
    code = Path(f"{stem}.kernels.cu").read_bytes().decode(errors="replace")
    bodies = re.findall(r"__global__.*?\n}\n", code, re.S)
    assert len(bodies) == 2, code
    return [re.sub(r"^#line.*\n", "", body, flags=re.M) for body in bodies]


def check_refused(text, message):
    result = translate("bad.c", text)
    assert result.returncode == 1 and message in result.stderr, result
    assert not Path("bad.host.c").exists()


def with_body(body):
    return (b"void f(int n, int *a) {\n#pragma gpu_launch\nfor (int i = 0; i < n; i++) {\n" +
            body.encode() + b"\n}\n}\n")


def long_sum(terms):
    return with_body("a[i] = " + " + ".join(["i"] * terms) + ";")


def long_chain(branches):
    return with_body("\nelse ".join(f"if (i == {k}) a[i] = {k};" for k in range(branches)))


expected = kernels("plain.c", SOURCE)
assert "// Beside." in expected[0]
for name, text in {
    "crlf.c": SOURCE.replace(b"\n", b"\r\n"),
    "bom.c": b"\xef\xbb\xbf" + SOURCE,
    "latin1.c": SOURCE.replace(b"WIDE 64", b"WIDE 64 /* gr\xf6\xdfe \xff */"),
    "unended.c": SOURCE.rstrip(),
    "-it's a \"näme\".c": SOURCE,
}.items():
    assert kernels(name, text) == expected, name

check_refused(SOURCE.decode().encode("utf-16"), "UTF-16")
check_refused(SOURCE.decode().encode("utf-16-be"), "UTF-16")
check_refused(b"\x7fELF\x02\x01\x01" + bytes(100), "binary")

doubling = b"#define TWICE(x) (x + x)\n#define A0 1\n" + b"".join(
    b"#define A%d TWICE(A%d)\n" % (k + 1, k) for k in range(40))
check_refused(doubling + with_body("a[i] = A40;"), "macro expands beyond the limit")
check_refused(doubling + b"#pragma gpu_launch(block_size=A20)\n", "macro expands beyond the limit")

for make in long_sum, long_chain:
    assert translate("long.c", make(1500)).returncode == 0
    check_refused(make(6000), "nested more than 5000 levels")
    check_refused(make(50000), "nested more than 5000 levels")
check_refused(with_body("a[i] = " + "(" * 3000 + "i" + ")" * 3000 + ";"), "nesting level")
