// A solver that gets its memory and its work through pointers to functions, as libraries in C do.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    void (*step)(double *, int);
} Methods;

static void *cleared(size_t bytes) { return calloc(1, bytes); }

static void relax(double *u, int n) {
    for (int i = 0; i < n; i++)
        u[i] = sin(u[i] + i) + cos(u[i]);
}

static Methods *first_methods(void *(*allocate)(size_t)) { return allocate(sizeof(Methods)); }

static Methods *second_methods(void *(*allocate)(size_t), void (*step)(double *, int)) {
    Methods *made = allocate(sizeof *made);
    made->step = step;
    return made;
}

int main(int argc, char **argv) {
    const int n = 200000;
    double *u = calloc(n, sizeof *u);
    free(first_methods(cleared));
    Methods *(*make)(void *(*)(size_t), void (*)(double *, int)) = second_methods;
    Methods *methods = make(cleared, relax);
    for (int step = 0; step < 60; step++)
        methods->step(u, n);
    printf("%.10g\n", u[5] + argc);
}
