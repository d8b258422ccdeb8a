/* A range that sticks out of a listed section is an error, and the loop does not run. */
// status: 1
// stderr: ^gpupp: error: \S*partly_listed\.c:10: .*'a'
// stderr: \A(?![\s\S]*gpupp: launch )
static int a[100];

int main(void) {
#pragma gpu_data(inout(a[0:60]))
    {
#pragma gpu_launch
        for (int i = 0; i < 61; i++)
            a[i] = i;
    }
    return 0;
}
