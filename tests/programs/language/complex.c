/* Complex arithmetic gives the host's bits, also for infinities, signed zeros and real operands. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define PARTS 9
#define N (PARTS * PARTS * PARTS * PARTS)
#define COLUMNS 12

typedef double complex number;
struct wave {
    char tag;
    float complex amplitude;
};

static const double parts[PARTS] = {0.0, -0.0, 1.1, -3e-7, 7e300, 3e-310, DBL_MAX, -INFINITY, NAN};
static const number turns[] = {1, I, -1 + 0.5 * I, 2 / (1 + I)};
static number result[N][COLUMNS];

static number square(number z) { return z * z; }

static unsigned long mixed(unsigned long hash, double x) {
    union {
        double real;
        unsigned long bits;
    } part = {isnan(x) ? 42 : x};
    return (hash ^ part.bits ^ part.bits >> 31) * 1099511628211UL;
}

int main(void) {
#pragma gpu_launch
    for (int i = 0; i < N; i++) {
        number z, w, *out = result[i];
        __real__ z = parts[i % PARTS], __imag__ z = parts[i / PARTS % PARTS];
        __real__ w = parts[i / PARTS / PARTS % PARTS],
                 __imag__ w = parts[i / PARTS / PARTS / PARTS];
        double x = creal(w);
        struct wave wave = {'w', z};
        out[0] = z * w, out[1] = z / w, out[2] = z * x, out[3] = z / x, out[4] = x + z;
        out[5] = wave.amplitude / (float complex)w;
        out[6] = wave.amplitude * (float complex)w;
        out[7] = (z == w) + 2 * (z != x) + 4 * !z + 8 * (z && w) + (cimag(w) > 0 ? conj(z) : 1);

        number tame = i % 7 + 1 + (i % 5 + 1) * I;
        out[8] = square(tame) * turns[i % 4] + square(i) - ~tame + 3 / tame;
        tame *= 2, tame -= 0.5f, tame /= turns[2], tame++;
        x = 1, x += tame;
        out[9] = -tame + x + (int)tame + (5 - tame);
        out[10] = cabs(3 * i + 4 * i * I) > 5 * i - 0.5;
        number error = cexp(clog(tame)) + csqrt(square(tame)) * 0 - cpow(tame, 1);
        out[11] = cabs(error) + cabs(square(csin(I)) + square(ccos(I)) - 1) < 1e-12;
        error = csin(casin(tame)) + ccos(cacos(tame)) + ctan(catan(tame)) - csinh(casinh(tame)) -
                ccosh(cacosh(tame)) - ctanh(catanh(tame));
        out[11] += (cabs(error) < 1e-11) * I;
    }
    for (int k = 0; k < COLUMNS; k++) {
        unsigned long hash = 0;
        for (int i = 0; i < N; i++)
            hash = mixed(mixed(hash, creal(result[i][k])), cimag(result[i][k]));
        printf("column %d: %016lx\n", k, hash);
    }
    return 0;
}
