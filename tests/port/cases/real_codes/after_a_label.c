// Host code that needs an update is the first statement of a `case`.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    const int n = 200000;
    double *u = calloc(n, sizeof *u);
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < n; i++)
            u[i] = sin(u[i] + i) + cos(u[i]);
        switch (step % 30) {
        case 0:
            printf("%.10g\n", u[7]);
            break;
        case 9:
            u[5] += argc;
            break;
        }
    }
    printf("%.10g\n", u[5]);
}
