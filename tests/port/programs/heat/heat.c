// Loops marked `ported` must get a directive, and those marked `stays` must not, for the reason given.
#include <stdio.h>
#include <stdlib.h>

#define BINS 16
#define AT(row, column) ((row) * grid->side + (column))
#define CLEAR(a, n) for (int k = 0; k < (n); k++) (a)[k] = 0; (a)[0] = 1

typedef struct {
    int side;
    double peak, *now, *new;
} Grid;

double gain = 0.5;

static double *zeros(size_t count) {
    double *made = calloc(count, sizeof *made);
    if (!made)
        return NULL;
    return made;
}

static double blend(double a, double b) { return 0.25 * a + 0.125 * b; }

static double amplified(double a) { return gain * a; }

static void relax(Grid *grid) {
    const int side = grid->side;
    int row, column;
    double around;
#pragma omp parallel for private(column, around)
    for (row = 1; row < side - 1; row++) // ported
        for (column = 1; column < side - 1; column++) {
            around = grid->now[row * side + column - 1] + grid->now[(row + 1) * side + column];
            grid->new[row * side + column] = blend(grid->now[row * side + column], around);
        }
    double *old = grid->now;
    grid->now = grid->new, grid->new = old;
}

static void measure(Grid *grid, double *total) {
    for (int k = 0; k < grid->side * grid->side; k++) // ported
        *total += grid->now[k];
}

static void edge(Grid *grid) {
    for (int row = 0; row < grid->side; row++) // ported
        grid->now[AT(row, 0)] += 1;
}

static void lift(Grid *grids) {
    for (int k = 0; k < 9; k++) // ported
        grids->now[k] += 1;
}

int main(int count, char **arguments) {
    const int side = count > 1 ? atoi(arguments[1]) : 40, cells = side * side;
    Grid grid = {.side = side, .now = zeros(cells), .new = zeros(cells)};
    double *sums = zeros(cells), **rows = malloc(side * sizeof *rows), total = 0;
    int histogram[BINS] = {0}, is_hot = 0, last;
    for (int row = 0; row < side; row++)
        rows[row] = zeros(side);
    gain += count;
    Grid spares[2] = {{.now = zeros(9)}};
    lift(spares);
    CLEAR(sums, cells); // stays: in a macro
    for (int step = 0; step < 6; step++) {
        grid.now[cells / 2 + side / 2] += 100;
        edge(&grid);
        relax(&grid);
        measure(&grid, &total);
        for (int k = 0; k < cells; k++) { // ported
            histogram[(int)(grid.now[k] * 40) % BINS] += 1;
            if (grid.now[k] > 20)
                is_hot = 1;
        }
        for (int k = 1; k < cells; k++) // stays: it is a scan
            sums[k] = total += grid.now[k];
        for (int row = 0; row < side; row++) // ported
            rows[row][1] += grid.now[row * side + 1];
        for (int k = 0; k < cells; k++) // ported
            grid.new[k] = amplified(grid.now[k]);
        for (last = 0; last < side; last++) // stays: its counter `last` may be read after it
            grid.new[last] += sums[last];
        if (step % 2)
            printf("%d %d %g %g\n", last, histogram[step], rows[side / 2][1], grid.new[side + 2]);
#ifdef NEVER
        for (int k = 0; k < cells; k++) {
#endif
    }
    printf("%g %g %g %d %d\n", spares[0].now[1], total, grid.now[side + 1], histogram[0], is_hot);
}
