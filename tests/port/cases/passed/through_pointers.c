// Calls through pointers. Those that can lead to one function alone are made by name.
#include <stdio.h>
#include <stdlib.h>

typedef double Law(double);
struct model {
    double rate;
    Law *law;
};

double later(double x);
static double twice(double x) {
    return 2 * x;
}
static double square(double x) {
    return x * x;
}
static double guarded(double x) {
    if (x < -1e9)
        exit(3);
    return x + 1;
}
static Law *always = twice, *checking = guarded, *chosen = twice, *defined_later = later;

static double apply(Law *law, double x) {
    return (*law)(x) + always(x);
}

static void step(const struct model *m, int n, double *a) {
    for (int i = 0; i < n; i++) // ported
        a[i] = m->rate * m->law(a[i]);
}

int main(int count, char **given) {
    int way = atoi(given[count - 1]), n = 100 + 17 * way;
    double *a = calloc(n, sizeof *a), total = 0;
    struct model m = {0.25, square};
    if (way)
        chosen = square;
    for (int i = 0; i < n; i++) // ported
        a[i] += always(i % 7) + checking(i % 3);
    step(&m, n, a);
    for (int i = 0; i < n; i++) // ported
        a[i] = apply(square, a[i] / 64);
    for (int i = 0; i < n; i++) // ported
        if (i % 2)
            a[i] = defined_later(a[i]);
    for (int i = 0; i < n; i++) // stays: may lead to `square` or `twice`
        a[i] = chosen(a[i]);
    Law *optional = way ? twice : NULL;
    for (int i = 0; i < n; i++) // stays: tests a pointer to a function
        a[i] = optional ? optional(a[i]) : a[i] + 1;
    for (int i = 0; i < n; i++)
        total += a[i] * (i % 5);
    printf("%.12g\n", total);
    free(a);
    return 0;
}

double later(double x) {
    return x - 3;
}
