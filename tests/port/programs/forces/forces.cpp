// Sums in structs, the standard library's copies, global variables, and the program's own threads.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>
#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_thread_num() { return 0; }
#endif

using Real = double;
struct Pair {
    Real x = 0, y = 0;
    Pair &operator+=(const Pair &other) {
        x += other.x;
        y += other.y;
        return *this;
    }
    void operator-=(const Pair &other) { x += other.y, y += other.x; }
};

static const double weights[3] = {0.25, 0.5, 0.125};
double table[3], now, tally;
static double *heap;

static double weighted(int k) { return weights[k % 3] * table[k % 3] + now; }
static double from_heap(int k) { return heap[k % 3]; }
static double tallied(int k) { return tally + k; }

static void attract(const std::vector<Pair> &at, std::vector<Pair> &pulls) {
    const int n = at.size();
    for (int i = 0; i < n; i++) { // ported as teams
        Pair pull{1, 2};
        for (int j = 0; j < n; j++) {
            const Pair gap{at[j].x - at[i].x, at[j].y * at[i].x};
            if (j != i)
                pull += gap;
        }
        pulls[i] = pull;
    }
    for (int i = 0; i < n; i++) { // ported as teams
        Pair crossed;
        for (int j = 0; j < n; j++)
            crossed -= at[j];
        pulls[i] += crossed;
    }
}

static void threads(int n, double *u, double *bins) {
#pragma omp parallel
    {
#pragma omp for nowait
        for (int k = 0; k < n; k++) // ported
            u[k] += 1;
#pragma omp barrier
#pragma omp single
        u[0] += u[1];
#pragma omp for
        for (int k = 0; k < n; k++) { // ported
#pragma omp atomic
            bins[n == 40 ? k : k % 2] += u[k];
        }
    }
#pragma omp parallel
    {
#pragma omp for
        for (int k = 0; k < n; k++)
            u[k] *= 0.75;
#pragma omp for
        for (int k = 0; k < n; k++)
            bins[k] += u[n - 1 - k];
    }
#pragma omp parallel
    if (omp_get_thread_num() == 0) {
        for (int k = 0; k < n; k++) // ported
            u[k] += 2;
    }
}

int main(int, char **arguments) {
    const int n = std::atoi(arguments[1]), many = 20 * n;
    std::vector<Pair> at(n), pulls(n);
    std::vector<double> p(many, 1), q(many, 2), r(many);
    double *u = new double[n](), *bins = new double[n](), **rows = new double *[2], sum = 0;
    rows[0] = heap = new double[3]{1, 2, 3};
    for (int i = 0; i < n; i++)
        at[i] = {0.1 * i, 1.0 * (i % 3)};
    table[1] = n;
    for (int step = 0; step < 4; step++) {
        now = 0.5 * step;
        attract(at, pulls);
        for (int k = 0; k < many; k++) // ported
            p[k] += weighted(k) + pulls[k % n].x - pulls[k % n].y;
        now += 1;
        table[step % 3] += step;
        for (int k = 0; k < many; k++) // ported
            q[k] += now * table[k % 3];
        std::fill(r.begin(), r.end(), now + 1); // ported
        for (int k = 0; k < many; k++)          // ported
            q[k] += from_heap(k) + r[k];
        for (int k = 0; k < many; k++) // stays: which a kernel writes
            p[k] += tallied(k);
        for (int k = 0; k < many; k++) // ported
            tally += 1e-6 * q[k];
        std::copy(p.begin(), p.end(), r.begin()); // ported
        threads(n, u, bins);
        p = q; // ported
    }
    for (int k = 0; k < many; k++)
        sum += (p[k] + r[k] + bins[k % n] + u[k % n]) * (k % 7);
    std::printf("%.8g %.8g %g\n", sum, tally, rows[0][1]);
}
