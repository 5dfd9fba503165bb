// Vectors and arrays that each iteration, or a function that it calls, makes for itself.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static double smooth(const double *column, int levels) {
    std::vector<float> copy(levels + 1);
    double sum = 0;
    for (int k = 0; k < levels; k++)
        copy[k + 1] += copy[k] + column[k];
    for (int k = 0; k < levels; k++)
        sum += k * copy[levels - k];
    return sum;
}

int main(int argc, char **argv) {
    int levels = 9 + std::atoi(argv[argc - 1]), count = 300;
    std::vector<double> q(count * levels), out(count);
    for (int at = 0; at < count * levels; at++)
        q[at] = at % 23;
    for (int c = 0; c < count; c++) // ported
        out[c] += smooth(&q[c * levels], levels);
    for (int c = 0; c < count; c++) { // ported
        std::vector<double> line(levels + 1, 0.0);
        int *marks = new int[levels]();
        for (int k = 0; k < levels; k++)
            line[k + 1] += line[k] + q[c * levels + k], marks[k / 2] += c;
        for (int k = 0; k < levels; k++)
            out[c] += line[k] * marks[levels - 1 - k];
        delete[] marks;
    }
    for (int c = 0; c < count; c++) { // stays: may throw
        std::vector<double> line(levels, 2.0);
        for (int k = 0; k < levels; k++)
            out[c] += line[k] * q[c * levels + k];
    }
    double sum = 0;
    for (int c = 0; c < count; c++)
        sum += out[c] * c;
    std::printf("%.10g\n", sum);
}
