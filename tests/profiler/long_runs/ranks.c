// Rank 0 has little work and waits for nobody, so it runs ahead of rank 1.
#include <mpi.h>
#include <stdio.h>

enum { N = 1 << 18 };
double u[N];

int main(int count, char **words) {
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long t = 0; t < 1L << 40; t++) {
        for (int i = 1; i < (rank ? N : N / 4); i++)
            u[i] = 0.5 * u[i] + u[0] + 1;
        if (rank)
            MPI_Recv(u, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(u + 1, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        printf("%d %ld\n", rank, t);
    }
    MPI_Finalize();
}
