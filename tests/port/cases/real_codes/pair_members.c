// Right answer: each of the six updates is atomic, although the profile names only the array of structs.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct body { double x, y, pull_x, pull_y, hits; } *bodies;

static void interact(int n) {
    for (int i = 0; i < n - 1; i++)
        for (int j = i + 1; j < n; j++) {
            const double dx = bodies[i].x - bodies[j].x, dy = bodies[i].y - bodies[j].y;
            const double strength = exp(-dx * dx - dy * dy);
            if (strength > 0.3) {
                bodies[i].pull_x += strength * dx;
                bodies[i].pull_y += strength * dy;
                bodies[i].hits += 1;
                bodies[j].pull_x -= strength * dx;
                bodies[j].pull_y -= strength * dy;
                bodies[j].hits += 1;
            }
        }
}

int main(int count, char **arguments) {
    const int n = count > 1 ? atoi(arguments[1]) : 2500;
    bodies = calloc(n, sizeof *bodies);
    for (int i = 0; i < n; i++)
        bodies[i].x = i % 47 * 0.31, bodies[i].y = i % 53 * 0.17;
    for (int step = 0; step < 4; step++)
        interact(n);
    printf("%.6f %.6f %g\n", bodies[1].pull_x, bodies[2].pull_y, bodies[3].hits);
}
