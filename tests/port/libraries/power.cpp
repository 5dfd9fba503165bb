// Row-major CBLAS on vectors, in a condition, behind a macro and as a function's result.
#include <cblas.h>
#include <cstdio>
#include <vector>

#define BLAS(name) cblas_d##name

static double norm(const std::vector<double> &x) { return BLAS(nrm2)(x.size(), x.data(), 1); }

int main(int count, char **) {
    const int n = 150 + 7 * count, k = 90;
    std::vector<double> a(n * n), x(n * k, 1), y(n * k);
    for (int i = 0; i < n * n; i++)
        a[i] = 1.0 / (1 + i % 13 + i / n);
    for (int step = 0; step < 30; step++) {
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, k, n, 1, a.data(), n, &x[0], k, 0, y.data(), k);
        const double size = norm(y);
        if (count > 1)
            y[step] += size;
        cblas_dcopy(n * k, y.data(), 1, x.data(), 1);
        BLAS(scal)(n * k, 1 / size, x.data(), 1);
        if (cblas_ddot(n * k, x.data(), 1, y.data(), 1) < 1e-3)
            break;
    }
    std::printf("%.11e %.11e\n", x[3], y[n]);
}
