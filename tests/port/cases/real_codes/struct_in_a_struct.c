// A callee is handed one struct of a larger one, and follows its pointer. All of that struct must be on the
// device, and not just the member that host code names.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double *level;
    int count;
    double dx[2];
    int step;
} Field;
typedef struct {
    int steps, done;
    Field field;
} Run;

static double slope(const Field *field, int at) {
    return sin(field->level[at] / field->count);
}

static void advance(Field *field, double *out) {
    for (int at = 0; at < field->count; at++)
        out[at] += cos(slope(field, at));
}

static void step(Run *run, double *out) {
    advance(&run->field, out);
    if (++run->done % 50 == 0)
        run->field.step++;
}

int main(void) {
    Run run = {100, 0, {malloc(200000 * sizeof(double)), 200000, {0.5, 0.25}, 0}};
    double *out = calloc(run.field.count, sizeof *out);
    for (int at = 0; at < run.field.count; at++)
        run.field.level[at] = at;
    for (int at = 0; at < run.steps; at++)
        step(&run, out);
    printf("%.10g\n", out[7777]);
}
