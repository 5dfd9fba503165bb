/* Right answer: the callee follows `curve->values`, which leads one element into its allocation. All of that
   is copied and attached. One input has no second curve, and the host then does not read it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int n;
    double *values;
} Curve;
typedef struct {
    Curve *first, *second;
} Model;

static Curve *new_curve(int n)
{
    Curve *curve = malloc(sizeof *curve);
    curve->values = calloc(n + 2, sizeof(double));
    if (!curve->values) exit(1);
    curve->values++;
    curve->n = n;
    for (int k = -1; k <= n; k++) curve->values[k] = sin(k);
    return curve;
}

static void free_curve(Curve *curve)
{
    curve->values--;
    free(curve->values);
    free(curve);
}

static double slope(const Curve *curve, double x)
{
    int k = (int)(fabs(sin(x)) * curve->n * 0.99);
    return curve->values[k + 1] - curve->values[k - 1];
}

static void move(const Model *model, int n, double *x, int has_second)
{
    for (int i = 0; i < n; i++) {
        x[i] += slope(model->first, x[i]);
        if (has_second) x[i] += slope(model->second, x[i]);
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 50000;
    double *x = malloc(n * sizeof *x);
    Model *model = malloc(sizeof *model);
    model->first = new_curve(20);
    model->second = NULL;
    if (argc < 2) model->second = new_curve(7);
    for (int i = 0; i < n; i++) x[i] = 0.01 * i;
    for (int step = 0; step < 100; step++) move(model, n, x, argc < 2);
    printf("%.8e %.8e\n", x[0], x[n / 3]);
    free_curve(model->first);
    return 0;
}
