#!/bin/sh
# --dump, and results that do not depend on the order of the sources.
# shellcheck source=tests/scripts/support/checks.sh
. "$GPUPP_SOURCE_DIR/tests/scripts/support/checks.sh"

cat >search.c <<'C'
struct match { int at; };
static void count(int *bins, int key) {
#pragma gpu_atomic
    bins[key]++;
}
int search(int n, const int *flags, int *bins) {
    struct match found = {-1};
#pragma gpu_launch(reduce(max:found.at))
    for (int i = 0, end = n; i < end; i++) {
        count(bins, flags[i]);
        if (flags[i] && i > found.at)
            found.at = i;
    }
    return found.at;
}
C
gpupp --dump=help >stages
[ "$(head -n 1 stages)" = parse ]
while read -r stage; do
    gpupp --dump="$stage" search.c >"$stage.txt"
    grep -q '^ *#pragma gpu_launch' "$stage.txt"
    grep -q '^void count(int \*bins, int key) {' "$stage.txt"
done <stages
not test -e search.host.c
grep -q 'i < end' parse.txt
grep -q 'i < n' headers.txt
not grep -q found_at headers.txt
grep -q 'reduce(max:found_at)' targets.txt
grep -q '// reduced: found_at' roles.txt
fails_with 2 'use one of parse, calls' gpupp --dump=link search.c
fails_with 2 'options of gpupp' gpupp-cc --dump=parse search.c

# Each file reads what the other's loop leaves, and each has its own name for the struct.
cat >first.c <<'C'
typedef struct shared { int at, step; } First;
int offset(const First *from);
void second(int n, int *out, const First *from);
int last;
void first(int n, int *out) {
    First from = {0, 1};
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        from.at = from.step = last = i;
        out[i] = offset(&from);
    }
    second(n, out, &from);
}
C
cat >second.c <<'C'
typedef struct shared { int at, step; } Second;
extern int last;
int offset(const Second *from) { return from->at + from->step; }
void second(int n, int *out, const Second *from) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        out[i] += from->at + offset(from) + last;
}
C
gpupp -o forward first.c second.c
gpupp -o backward second.c first.c
diff -r forward backward
gpupp --check --report second.c first.c | grep -q 'from (keeps its last value)'
