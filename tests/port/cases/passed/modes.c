// A callee that sets or reads its argument as its mode says. A macro may change, and so settles nothing.
#include <stdio.h>
#include <stdlib.h>

#define MODE 1
enum { ADD, SET };

static void put(int mode, double *into, double value) {
    if (mode != SET)
        *into += value;
    else
        *into = value;
}

static void mostly(int mode, double *into, double value) {
    if (value > 40)
        mode = ADD;
    if (mode == SET)
        *into = value;
    else
        *into += value;
}

int main(int count, char **given) {
    int way = atoi(given[count - 1]), n = 100 + 17 * way;
    double *a = malloc(n * sizeof *a), p = 0, q = 0, r = 0, total = 0;
    for (int i = 0; i < n; i++)
        a[i] = i % 7 + 11 * way;
    for (int i = 0; i < n; i++) { // ported
        put(SET, &p, a[i]);
        a[i] += p;
    }
    for (int i = 0; i < n; i++) { // stays: may keep a value
        put(MODE, &q, a[i]);
        a[i] += q;
    }
    for (int i = 0; i < n; i++) { // stays: may keep a value
        mostly(SET, &r, a[i]);
        a[i] += r;
    }
    for (int i = 0; i < n; i++)
        total += a[i];
    printf("%.12g\n", total);
    free(a);
    return 0;
}
