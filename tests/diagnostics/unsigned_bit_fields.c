// flags: -fno-signed-bitfields
#include <stdint.h>

typedef int plain;
enum sign { MINUS = -1, PLUS = 1 };

struct fields {
    int bare : 4;
    plain named : 4;
    signed int first : 4, second : 4;
    int32_t fixed : 4;
    unsigned natural : 4;
    enum sign sign : 2;
};

void read_them(const struct fields *all, int *out) {
#pragma gpu_launch
    for (int i = 0; i < 9; i++) {
        out[i] = all[i].first + all[i].second + all[i].fixed + all[i].natural + all[i].sign;
        out[i] += all[i].bare;  // expected-error {{the sign of the bit-field 'bare'}}
        out[i] += all[i].named; // expected-error {{declare it 'unsigned' or 'signed'}}
    }
}
