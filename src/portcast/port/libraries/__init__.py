"""Calls of BLAS, LAPACK, FFTW and MPI on data that is on the device."""
