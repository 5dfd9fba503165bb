/* Each iteration needs scratch of its own. The argument changes its length, and the number of iterations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double line[64], handed[64], carry;

static void through_a_pointer(int rows, int n, double *field, double *work) {
    for (int j = 1; j < rows; j++) { // ported
        for (int k = 0; k < n; k++)
            work[k] = sin(field[j * n + k]);
        for (int k = 0; k < n; k++)
            field[j * n + k] += work[n - 1 - k];
    }
}

static void reverse(int n, const double *from, double *to) {
    for (int k = 0; k < n; k++)
        to[k] = from[n - 1 - k];
}

static double collapsed(int rows, int n, double *field) {
    double work[n], total = 0;
    for (int j = rows / 4 - 1; j >= 0; j--) // ported as collapse
        for (int i = 0; i < 4; i++) {
            reverse(n, field + (4 * j + i) * n, work);
            for (int k = 0; k < n; k++)
                total += k * work[k];
        }
    return total;
}

static void smooth(int n, double *row) {
    double old[n + 1];
    for (int k = 0; k < n; k++)
        old[k] = row[k];
    old[n] = 0;
    for (int k = 0; k < n; k++)
        row[k] = 0.5 * (old[k] + old[k + 1]);
}

static void fill(int n, const double *row) {
    carry = row[0];
    for (int k = 0; k < n; k++)
        handed[k] = row[k] + carry;
}

static void ragged(int n, double *row) {
    double old[n];
    reverse(n, row, old);
    row[0] = old[0];
}

static void padded(int rows, int n, double *field) {
    double window[64];
    reverse(n + 1, field, window);
    for (int j = 0; j < rows; j++) { // stays: `window`
        for (int k = 0; k < n; k++)
            window[k] = field[j * n + k];
        for (int k = 0; k < n; k++)
            field[j * n + k] = window[k + 1];
    }
}

int main(int count, char **given) {
    int more = atoi(given[count - 1]), n = 10 + more, rows = 24 + 4 * more;
    double *field = malloc(rows * n * sizeof *field), *work = malloc(n * sizeof *work);
    double *last = malloc(n * sizeof *last), *shared = malloc(n * sizeof *shared), sum = 0;
    for (int i = 0; i < rows * n; i++)
        field[i] = i % 11;
    through_a_pointer(rows, n, field, work);
    padded(rows, n, field);
    padded(rows, n, field);
    sum += collapsed(rows, n, field);
    for (int j = 0; j < rows; j++) // ported
        smooth(n, field + j * n);
    for (int j = 0; j < rows; j++) { // ported
        reverse(n, field + j * n, line);
        field[j * n] = line[1];
    }
    for (int j = 0; j < rows; j++) { // ported
        fill(n, field + j * n);
        field[j * n] = handed[2] - carry;
    }
    for (int j = 0; j < rows; j++) // stays: `old`, whose length
        ragged(n - (j > 99), field + j * n);
    for (int j = 0; j < rows; j++) { // stays: `last` may be read after
        reverse(n, field + j * n, last);
        field[j * n] = last[1];
    }
    for (int j = 0; j < rows; j++) { // ported as teams
        if (field[j * n] > 1e9)
            exit(1);
        for (int k = 0; k < n; k++)
            shared[k] = field[j * n + k] + k;
        for (int k = 0; k < n; k++)
            field[j * n + k] = 0.5 * shared[n - 1 - k];
    }
    double *halves = malloc(2 * n * sizeof *halves), *upper = halves + n;
    for (int i = 0; i < n; i++)
        upper[i] = i;
    for (int j = 0; j < rows; j++) { // stays: `halves`
        reverse(n, field + j * n, halves);
        field[j * n] = halves[1] + upper[j % n];
    }
    if (more)
        sum += last[2];
    for (int i = 0; i < rows * n; i++)
        sum += (i % 5) * field[i];
    printf("%.8g\n", sum);
    free(field), free(work), free(last), free(shared), free(halves);
}
