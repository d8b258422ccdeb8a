#include <stdarg.h>

void f(int n, int *a, va_list *list) {
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        __asm__("nop"); // expected-error {{inline assembly}}
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        __sync_fetch_and_add(a, 1); // expected-error {{an atomic builtin}}
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = L"wide"[i % 4]; // expected-error {{a wide string}}
#pragma gpu_launch
    for (int i = 0; i < n; i++)
        a[i] = sizeof(double[n]); // expected-error {{sizeof of a variable-length array}}

    /* None of them matters outside a loop. */
    __asm__("nop");
    void *where = &&done;
    goto *where;
done:
    a[0] = va_arg(*list, int);
}
