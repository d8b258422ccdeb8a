/* Each operator on each type that it suits: as a scalar, as a section and atomically. */
// again: GPUPP_BLOCK_SIZE=45
#include <complex.h>
#include <stdio.h>

enum { N = 1500, LARGE = 70000 };

static int mixed(int i) { return i * 7919 % 1009; }

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ARITHMETIC(T, name)                                                                        \
    static void update_##name(T *shared, int i) {                                                  \
        PRAGMA(gpu_atomic) shared[0] += (T)(mixed(i) % 3);                                         \
        PRAGMA(gpu_atomic) shared[1] -= (T)(i % 2);                                                \
        PRAGMA(gpu_atomic) shared[2] *= (T)(i % 500 ? 1 : 3);                                      \
        T value = (T)(mixed(i) % 100 + 5);                                                         \
        PRAGMA(gpu_atomic) if (value < shared[3]) shared[3] = value;                               \
        PRAGMA(gpu_atomic) if (value > shared[4]) shared[4] = value;                               \
    }                                                                                              \
    static T name##s[5] = {1, 2, 3, 50, 50};

ARITHMETIC(unsigned char, byte)
ARITHMETIC(short, short)
ARITHMETIC(int, int)
ARITHMETIC(unsigned long, word)
ARITHMETIC(long long, long)
ARITHMETIC(float, float)
ARITHMETIC(double, double)

static void atomics(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        update_byte(bytes, i);
        update_short(shorts, i);
        update_int(ints, i);
        update_word(words, i);
        update_long(longs, i);
        update_float(floats, i);
        update_double(doubles, i);
    }
    for (int k = 0; k < 5; k++)
        printf("%d %d %d %lu %lld %g %g\n", bytes[k], shorts[k], ints[k], words[k], longs[k],
               floats[k], doubles[k]);
}

static void scalars(void) {
    _Bool any = 0, all = 1, odd = 0;
    signed char least = 100;
    unsigned short product = 3;
    double complex turn = 1;
    __int128 wide = 1;
#pragma gpu_launch(reduce(|| : any), reduce(& : all), reduce(^ : odd), reduce(min : least), \
                       reduce(* : product, turn), reduce(+ : wide))
    for (int i = 0; i < N; i++) {
        any = any || mixed(i) == 7;
        all &= mixed(i) < 1008;
        odd ^= mixed(i) % 3 == 0;
        signed char small = (signed char)(mixed(i) % 200 - 100);
        if (small < least)
            least = small;
        product *= 2U * (unsigned)mixed(i) + 1;
        turn *= i % 100 == 1 ? 1 + I : 1;
        wide += (__int128)i << 62;
    }
    printf("%d %d %d %d %d %g %g %ld\n", any, all, odd, least, product, creal(turn), cimag(turn),
           (long)(wide >> 30));
}

/* The larger length does not fit in shared memory. */
static void sections(int length) {
    static double sums[LARGE + 2];
    static float least[LARGE + 2];
    static unsigned char bits[LARGE + 2];
    static long most[LARGE + 2], products[LARGE + 2];
    static float complex waves[LARGE + 2];
    for (int k = 0; k < length + 2; k++)
        products[k] = 1;
#pragma gpu_launch(reduce(+ : sums[1 : length], waves[1 : length]), reduce(min : least[1 : length]), \
                       reduce(| : bits[1 : length]), reduce(max : most[1 : length]), reduce(* : products[1 : length]))
    for (int i = 0; i < 20 * N; i++) {
        int k = 1 + i * 31 % length;
        float value = (float)(50 - mixed(i));
        sums[k] += value / 4;
        waves[k] += (float)(i % 3) + I;
        if (value < least[k])
            least[k] = value;
        bits[k] |= (unsigned char)(1 << mixed(i) % 13 % 8);
        most[k] = i > most[k] ? i : most[k];
        products[k] *= i % 4001 ? 1 : -2;
    }
    double check = 0;
    for (int k = 0; k < length + 2; k++)
        check += (k % 7 + 1) * (sums[k] + least[k] + bits[k] + (double)(most[k] + products[k]) +
                                crealf(waves[k]) + 3 * cimagf(waves[k]));
    printf("%d: %.2f\n", length, check);
}

/* So many iterations give each lane of a warp its own copy of the sections. */
static void replicated_sections(void) {
    long counts[12] = {5}, least[3] = {0, 7, 2000};
#pragma gpu_launch(reduce(+ : counts[2 : 10]), reduce(min : least))
    for (int i = 0; i < 400000; i++) {
        int value = mixed(i % 100000);
        counts[2 + value % 10] += i;
        if (value + i % 3 < least[i % 3])
            least[i % 3] = value + i % 3;
    }
    printf("%ld %ld %ld, %ld %ld %ld\n", counts[0], counts[2], counts[11], least[0], least[1],
           least[2]);
}

int main(void) {
    replicated_sections();
    atomics();
    scalars();
    sections(13);
    sections(LARGE);
    return 0;
}
