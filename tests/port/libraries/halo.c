// A ring of ranks that exchange one row in each step.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double *old, *new;
} Grid;

int main(int count, char **words) {
    int rank, ranks;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int n = 500, up = (rank + 1) % ranks, down = (rank + ranks - 1) % ranks;
    Grid g = {calloc((n + 2) * n, sizeof(double)), calloc((n + 2) * n, sizeof(double))};
    for (int i = 0; i < (n + 2) * n; i++)
        g.old[i] = (i + rank) % 17;
    for (int step = 0; step < 150; step++) {
        MPI_Request requests[2];
        MPI_Irecv(g.old, n, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&g.old[n * n], n, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (ranks > 0)
            MPI_Sendrecv(g.old + n, n, MPI_DOUBLE, down, 1, g.old + (n + 1) * n, n, MPI_DOUBLE, up, 1,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = n; i < (n + 1) * n; i++)
            g.new[i] = (g.old[i - n] + g.old[i + n] + g.old[i]) / (3 + 1e-3 * g.old[i]);
        for (int i = n; i < (n + 1) * n; i++)
            g.old[i] = g.new[i] * 1.001;
    }
    printf("%d %.12e %.12e\n", rank, g.old[n + 1], g.old[n * n + 7]);
    MPI_Finalize();
}
