# How the routines of resources/routines/algebra.yaml are called on a GPU. See docs/contributing/routines.md.
# The names are CUDA's. Those of AMD's hipBLAS and hipSOLVER follow from them.

axpy: {steps: ["cublas{P}axpy(blas(), {n}, {alpha}, {x}, {incx}, {y}, {incy})"]}
scal: {steps: ["cublas{P}scal(blas(), {n}, {alpha}, {x}, {incx})"]}
copy: {steps: ["cublas{P}copy(blas(), {n}, {x}, {incx}, {y}, {incy})"]}
dot: &dot
  steps: ["cublas{Name}(blas(), {n}, {x}, {incx}, {y}, {incy}, {result})"]
  result: own
dotc: *dot
dotu: *dot
nrm2:
  steps: ["cublas{Name}(blas(), {n}, {x}, {incx}, {result})"]
  result: real

gemv:
  steps:
    - cublas{P}gemv(blas(), {trans}, {m}, {n}, {alpha}, {a}, {lda}, {x}, {incx}, {beta}, {y}, {incy})
  by_rows: {swap: [m n], flip: [trans], cannot_conjugate: true}
ger:
  steps: ["cublas{P}ger(blas(), {m}, {n}, {alpha}, {x}, {incx}, {y}, {incy}, {a}, {lda})"]
  by_rows: {swap: [m n, x y, incx incy]}

gemm:
  steps:
    - cublas{P}gemm(blas(), {transa}, {transb}, {m}, {n}, {k}, {alpha}, {a}, {lda}, {b}, {ldb}, {beta}, {c}, {ldc})
  by_rows: {swap: [transa transb, m n, a b, lda ldb]}
symm:
  steps:
    - cublas{P}symm(blas(), {side}, {uplo}, {m}, {n}, {alpha}, {a}, {lda}, {b}, {ldb}, {beta}, {c}, {ldc})
  by_rows: {swap: [m n], flip: [side, uplo]}
syrk:
  steps: ["cublas{P}syrk(blas(), {uplo}, {trans}, {n}, {k}, {alpha}, {a}, {lda}, {beta}, {c}, {ldc})"]
  by_rows: {flip: [uplo, trans]}
herk:
  steps: ["cublas{P}herk(blas(), {uplo}, {trans}, {n}, {k}, {alpha}, {a}, {lda}, {beta}, {c}, {ldc})"]
  by_rows: {flip: [uplo, trans], transposed: C}
trsm:
  steps:
    - cublas{P}trsm(blas(), {side}, {uplo}, {transa}, {diag}, {m}, {n}, {alpha}, {a}, {lda}, {b}, {ldb})
  by_rows: {swap: [m n], flip: [side, uplo]}

getrf:
  steps:
    - cusolverDn{P}getrf_bufferSize(solver(), {m}, {n}, {a}, {lda}, &size)
    - cusolverDn{P}getrf(solver(), {m}, {n}, {a}, {lda}, {work}, {ipiv}, {info})
getrs:
  steps: ["cusolverDn{P}getrs(solver(), {trans}, {n}, {nrhs}, {a}, {lda}, {ipiv}, {b}, {ldb}, {info})"]
gesv:
  steps:
    - cusolverDn{P}getrf_bufferSize(solver(), {n}, {n}, {a}, {lda}, &size)
    - cusolverDn{P}getrf(solver(), {n}, {n}, {a}, {lda}, {work}, {ipiv}, {info})
    - cusolverDn{P}getrs(solver(), CUBLAS_OP_N, {n}, {nrhs}, {a}, {lda}, {ipiv}, {b}, {ldb}, {info})
potrf:
  steps:
    - cusolverDn{P}potrf_bufferSize(solver(), {uplo}, {n}, {a}, {lda}, &size)
    - cusolverDn{P}potrf(solver(), {uplo}, {n}, {a}, {lda}, {work}, size, {info})
  by_rows: {flip: [uplo]}
potrs:
  steps: ["cusolverDn{P}potrs(solver(), {uplo}, {n}, {nrhs}, {a}, {lda}, {b}, {ldb}, {info})"]
geqrf:
  steps:
    - cusolverDn{P}geqrf_bufferSize(solver(), {m}, {n}, {a}, {lda}, &size)
    - cusolverDn{P}geqrf(solver(), {m}, {n}, {a}, {lda}, {tau}, {work}, size, {info})
syev: &syev
  steps:
    - cusolverDn{P}syevd_bufferSize(solver(), {jobz}, {uplo}, {n}, {a}, {lda}, {w}, &size)
    - cusolverDn{P}syevd(solver(), {jobz}, {uplo}, {n}, {a}, {lda}, {w}, {work}, size, {info})
syevd: *syev
heev: &heev
  steps:
    - cusolverDn{P}heevd_bufferSize(solver(), {jobz}, {uplo}, {n}, {a}, {lda}, {w}, &size)
    - cusolverDn{P}heevd(solver(), {jobz}, {uplo}, {n}, {a}, {lda}, {w}, {work}, size, {info})
heevd: *heev
