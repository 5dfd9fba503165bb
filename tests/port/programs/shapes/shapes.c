// Each loop must get the mapping that its mark names, or be refused it for the reason given.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 80 };
typedef struct {
    double gain, energy;
    int count;
} Totals;

static double a[MOST][MOST], b[MOST][MOST], c[MOST][MOST], x[MOST], y[MOST];
static int sizes[2], spot[MOST];

static void between(int n) {
    int i, j, mirrored;
    for (i = 0; i < sizes[0]; i++) { // ported as collapse
        mirrored = n - 1 - i;
        const double weight = x[mirrored] + 1;
        for (j = 0; j < sizes[1]; j++)
            b[i][j] += weight * a[mirrored][j];
    }
    for (i = 0; i < n; i++) { // ported, not as collapse: cannot move into the inner one
        const double first = c[i][0] + 2;
        for (j = 0; j < n; j++)
            c[i][j] = first + j;
    }
    for (int row = 0; row < n; row++) // ported, not as collapse: changes inside it
        for (int column = row / 2; column < n; column++)
            c[row][column] += b[column][row];
}

static void siblings(int n) {
    for (int i = 0; i < n; i++) { // ported as split
        for (int j = 0; j < n; j++)
            b[i][j] = 0.5 * b[i][j] + a[j][i];
        // The second part reads what other threads of the first wrote.
        for (int j = 1; j < n; j++)
            c[i][j] += b[i][j - 1] - b[i][n - j];
    }
    double line[MOST];
    for (int i = 0; i < n; i++) { // ported, not as split: may hand `line` on
        for (int j = 0; j < n; j++)
            line[j] = a[i][j];
        for (int j = 0; j < n; j++)
            c[i][j] += line[n - 1 - j];
    }
}

static void sums(int n) {
    int j;
    for (j = 0; j < n; j++) // ported as interchange
        for (int i = 0; i < n; i++)
            y[i] += a[j][i] * x[j];
    for (j = 0; j < n; j++) // ported, not as interchange: may not belong to one thread
        for (int i = 0; i < n; i++)
            if (i % 2 == j % 2)
                y[i / 2] += a[j][i];
    for (int i = 0; i < n; i++) { // ported as teams
        y[i] *= 0.5;
        for (j = 0; j < n; j++)
            y[i] = y[i] + b[i][j] * x[j] - 1;
    }
    for (int i = 0; i < n; i++) { // ported as teams
        const int at = spot[i];
        for (j = 0; j < (i % 5 ? n : 0); j++)
            y[at] += c[i][j];
    }
    Totals totals = {.gain = 0.25, .energy = 1};
    for (int i = 0; i < n; i++) { // ported
        totals.energy += totals.gain * y[i];
        totals.count += y[i] > 100;
    }
    printf("%.8g %d\n", totals.energy, totals.count);
}

static void copies(int n, double *u, double *v) {
    memcpy(c, b, sizeof c);                  // ported
    memset(u, 0., n * MOST * sizeof(double)); // ported
    for (int k = 0; k < n * MOST; k++)       // ported
        u[k] += v[k] + c[k / MOST][k % MOST];
    memcpy(v, u, sizeof *u * n * MOST); // ported
    memset(u, 0, n * MOST * 7 + 3);     // stays: a whole number of elements
}

int main(int count, char **arguments) {
    const int n = sizes[0] = sizes[1] = count > 1 ? atoi(arguments[1]) : 40;
    double *u = calloc(n * MOST, sizeof *u), *v = calloc(n * MOST, sizeof *v), sum = 0;
    for (int k = 0; k < MOST * MOST; k++) {
        a[k / MOST][k % MOST] = k % 7;
        x[k % MOST] = k % 3;
        spot[k % MOST] = k % MOST % 5 ? k % MOST : 1 << 28;
    }
    for (int step = 0; step < 3; step++) {
        between(n);
        siblings(n);
        sums(n);
        for (int k = 0; k < MOST * MOST; k++)
            sum += c[k / MOST][k % MOST] * (k % 11);
        copies(n, u, v);
        sizes[1]--;
    }
    for (int k = 0; k < n * MOST; k++)
        sum += (u[k] + v[k] + y[k % MOST]) * (k % 13);
    printf("%.8g\n", sum);
}
