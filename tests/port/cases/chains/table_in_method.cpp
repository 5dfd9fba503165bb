// Right answer: the method follows `cells[k][j][i]` in both grids, whose tables have a halo. The grids change
// places between the steps, and stay on the device.
#include <cstdio>
#include <cstdlib>
#include <utility>

struct Grid {
    double ***cells;
    explicit Grid(int n)
    {
        double *block = new double[(n + 2) * (n + 2) * (n + 2)]();
        double **rows = new double *[(n + 2) * (n + 2)];
        double ***planes = new double **[n + 2];
        for (int k = 0; k < n + 2; k++) {
            planes[k] = rows + k * (n + 2) + 1;
            for (int j = 0; j < n + 2; j++) rows[k * (n + 2) + j] = block + (k * (n + 2) + j) * (n + 2) + 1;
        }
        cells = planes + 1;
    }
    double &at(int k, int j, int i) { return cells[k][j][i]; }
};

static void smooth(int n, Grid &from, Grid &to)
{
    for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                to.at(k, j, i) = 0.3 * (from.at(k - 1, j, i) + from.at(k, j + 1, i) + from.at(k, j, i - 1));
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? std::atoi(argv[1]) : 60;
    Grid u(n), v(n);
    for (int j = 0; j < n; j++) u.at(-1, j, 2) = v.at(j, n, 3) = j + 1;
    for (int step = 0; step < 600; step++) {
        smooth(n, u, v);
        std::swap(u.cells, v.cells);
    }
    std::printf("%.10e %.10e\n", u.at(2, 3, 4), v.at(1, n - 2, 5));
    return 0;
}
