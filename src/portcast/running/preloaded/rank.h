// This process's rank, as MPI's launchers announce it. It is zero without one.
#pragma once
#include <stdlib.h>

static inline int mpi_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            return abs(atoi(getenv(names[i])));
    return 0;
}
