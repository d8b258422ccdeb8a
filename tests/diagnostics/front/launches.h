static inline void clear(int n, int *a) {
    // expected-note@+1 {{rewrites only the file that it is given}}
#pragma gpu_launch // expected-error {{gpu_launch cannot stand in an included file}}
    for (int i = 0; i < n; i++) a[i] = 0;
}
