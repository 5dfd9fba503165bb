/* Sums that no clause takes as they are, positions of extremes with ties, and second counters. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **given) {
    int more = atoi(given[count - 1]), n = 200 + 37 * more;
    double *a = malloc(n * sizeof *a), *b = calloc(3 * n + 9, sizeof *b);
    for (int i = 0; i < n; i++)
        a[i] = (i * 7 + 3 + more) % 13;
    double complex z = 1;
    for (int i = 0; i < n; i++) // ported
        z += a[i] * (1 + 0.5 * i * I);
    double least = 1e9 * (more != 2);
    int at = -1;
    for (int i = 0; i < n; i++) // ported
        if (a[i] < least) {
            least = a[i];
            at = i;
        }
    double most = 0;
    int row = -1, column = -1;
    for (int j = 0; j < n / 10; j++) // ported as collapse
        for (int i = 0; i < 10; i++) {
            double square = a[10 * j + i] * a[10 * j + i];
            if (square >= most) {
                most = square;
                row = j;
                column = i;
            }
        }
    printf("%g %g %g %d %g %d %d\n", creal(z), cimag(z), least, at, most, row, column);
    double precise = 0;
    for (int i = 0; i < n; i++) // stays: more than 8 bytes
        precise += (double)(a[i] / 3.0L);
    printf("%g\n", precise);
    int k = 4;
    for (int i = 1; i < n - 300 * (more == 2); i++) { // ported
        b[k] = a[i];
        k += 2;
        b[k - 1] = -a[i];
    }
    int m = 0;
    most = 0;
    for (int i = 0; i < n; i++) // ported
        b[m++] += a[i];
    for (int i = 0; i < n; i++) { // stays: `m`
        b[m] += a[i];
        m++;
        if (a[i] > 99)
            m++;
    }
    for (int i = 0; i < n; i++) { // stays: changes more than
        a[i] = 20 - a[i];
        if (a[i] > most) {
            most = a[i];
            at = i;
        }
    }
    int next = 2, columns = 3 + more;
    for (int j = 0; j < 20; j++) // ported as collapse
        for (int i = 0; i < columns; i += 2)
            b[next++] += j - i;
    for (int i = 0; i < n; i++) { // stays: `next`
        if (a[i] > 99)
            continue;
        b[next++] = 1;
    }
    float rounded = 1e9;
    for (int i = 0; i < n; i++) // stays: is a scan
        if (a[i] + 0.1 < rounded) {
            rounded = a[i] + 0.1;
            row = i;
        }
    double sum = row + next;
    for (int i = 0; i < 3 * n; i++)
        sum += i * b[i];
    printf("%d %d %g %d\n", k, m, sum, at);
    free(a), free(b);
}
