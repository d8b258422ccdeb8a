// The formulas that only real devices use, run on the host and compared with glibc.
#include <gpupp/device/library.cuh>

namespace {

using number = gpupp::complex<double>;

int failures;

void expect(bool holds, const char *what, double x, double y) {
    if (!holds && failures++ < 20)
        printf("%s is wrong at %a, %a\n", what, x, y);
}

void check_power(double x, int y) {
    double result;
    const long double truth = powl(x, y < 0 ? -y : y);
    const bool is_found = gpupp::exact::power(x, y, result);
    expect(is_found || !(x == rint(x) && x != 0 && fabsl(truth) < 0x1p53L), "power's reach", x, y);
    expect(!is_found || result == (y < 0 ? 1 / double(truth) : truth), "power", x, y);
}

void check_exact_functions() {
    for (int x = -400; x <= 400; x++)
        for (int y = -70; y <= 70; y++) {
            check_power(x, y);
            check_power(x / 16.0, y);
            check_power(x * 1.1e-5, y);
        }
    const double special[] = {0.0, -0.0, 0.5, 1, -1, 2, -3, 1e300, INFINITY, -INFINITY, NAN};
    for (double x : special)
        for (double y : special) {
            const double ours = gpupp::exact::pow(x, y), theirs = pow(x, y);
            expect(isnan(ours) ? isnan(theirs) : ours == theirs && signbit(ours) == signbit(theirs),
                   "pow", x, y);
        }
    for (int k = -1074; k < 1024; k++) {
        expect(gpupp::exact::log2(ldexp(1, k)) == k, "log2", k, 0);
        expect(gpupp::exact::exp2(double(k)) == ldexp(1, k), "exp2", k, 0);
    }
    double power = 1;
    for (int k = 0; k <= 22; k++, power *= 10) {
        expect(gpupp::exact::exp10(double(k)) == power, "exp10", k, 0);
        expect(gpupp::exact::log10(power) == k, "log10", k, 0);
        expect(gpupp::exact::log10(power * 1.000001) > k, "log10 beside a power", k, 0);
    }
}

void check_near(number ours, number theirs, const char *what, number z) {
    const bool is_near = ours == theirs || cabs(ours - theirs) <= 2e-15 * cabs(theirs);
    expect(is_near || !gpupp::is_finite(cabs(theirs)), what, z.re, z.im);
}

void check_complex_functions() {
    const double parts[] = {0.0, -0.0, 1e-200, 1e-9, 0.6, -0.8, 1, -1.0000001, 3, -25, 400, 1e200};
    for (double re : parts)
        for (double im : parts) {
            const number z = {re, im};
#define CHECK(name) check_near(gpupp::formula::name(z), gpupp::name(z), #name, z)
            CHECK(cexp), CHECK(clog), CHECK(csqrt), CHECK(csin), CHECK(ccos), CHECK(ctan);
            CHECK(csinh), CHECK(ccosh), CHECK(ctanh);
            CHECK(casin), CHECK(cacos), CHECK(catan), CHECK(casinh), CHECK(cacosh), CHECK(catanh);
            if (cabs(z) > 0.1 && cabs(z) < 100)
                check_near(gpupp::formula::cpow(z, {1.5, -0.5}), gpupp::cpow(z, number{1.5, -0.5}),
                           "cpow", z);
        }
}

} // namespace

int main() {
    check_exact_functions();
    check_complex_functions();
    return failures != 0;
}
