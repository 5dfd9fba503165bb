# BLAS and LAPACK routines, one entry each. docs/contributing/routines.md explains the fields.
# `arguments` are Fortran's; those of CBLAS and LAPACKE follow from them.

axpy:
  library: BLAS
  arguments: n alpha x incx y incy
  reads: {x: n}
  updates: {y: n}
  multiply_adds: n
  model: stream
scal:
  library: BLAS
  arguments: n alpha x incx
  updates: {x: n}
  multiply_adds: n / 2
  model: stream
copy:
  library: BLAS
  arguments: n x incx y incy
  reads: {x: n}
  writes: {y: n}
  multiply_adds: "0"
  model: stream
dot: &dot
  library: BLAS
  precisions: sd
  arguments: n x incx y incy
  reads: {x: n, y: n}
  multiply_adds: n
  model: reduction
dotc: {<<: *dot, precisions: cz, c_suffix: _sub, c_result: result}
dotu: {<<: *dot, precisions: cz, c_suffix: _sub, c_result: result}
nrm2:
  library: BLAS
  names: {c: scnrm2, z: dznrm2}
  arguments: n x incx
  reads: {x: n}
  multiply_adds: n
  model: reduction

gemv:
  library: BLAS
  arguments: trans m n alpha a lda x incx beta y incy
  reads:
    a: (m, n)
    x: n if trans == 'N' else m
    y: (m if trans == 'N' else n) if beta else 0
  writes: {y: m if trans == 'N' else n}
  multiply_adds: m * n
  model: stream
  cuda_batched: cublas{P}gemvStridedBatched
ger:
  library: BLAS
  precisions: sd
  arguments: m n alpha x incx y incy a lda
  reads: {x: m, y: n}
  updates: {a: "(m, n)"}
  multiply_adds: m * n
  model: stream
  cuda_batched: cublas{P}gemmStridedBatched

gemm:
  library: BLAS
  arguments: transa transb m n k alpha a lda b ldb beta c ldc
  reads:
    a: (m, k) if transa == 'N' else (k, m)
    b: (k, n) if transb == 'N' else (n, k)
    c: (m, n) if beta else (0, 0)
  writes: {c: "(m, n)"}
  multiply_adds: m * n * k
  model: product
  tile: (m, n)
  cuda_batched: cublas{P}gemmStridedBatched
symm:
  library: BLAS
  arguments: side uplo m n alpha a lda b ldb beta c ldc
  reads:
    a: (m, m) if side == 'L' else (n, n)
    b: (m, n)
    c: (m, n) if beta else (0, 0)
  writes: {c: "(m, n)"}
  multiply_adds: m * n * (m if side == 'L' else n)
  model: product
  tile: (m, n)
  cuda_batched: cublas{P}gemmStridedBatched
syrk: &syrk
  library: BLAS
  arguments: uplo trans n k alpha a lda beta c ldc
  reads: {a: "(n, k) if trans == 'N' else (k, n)"}
  updates: {c: "(n, n)"}  # one triangle keeps its old values
  multiply_adds: n * (n + 1) * k / 2
  model: product
  tile: (n, n / 2)
  cuda_batched: cublas{P}gemmStridedBatched
herk: {<<: *syrk, precisions: cz, real: [alpha, beta]}
trsm:
  library: BLAS
  arguments: side uplo transa diag m n alpha a lda b ldb
  reads: {a: "(m, m) if side == 'L' else (n, n)"}
  updates: {b: "(m, n)"}
  multiply_adds: m * n * (m if side == 'L' else n) / 2
  model: substitution
  steps: m if side == 'L' else n
  cuda_batched: cublas{P}trsmBatched

getrf:
  library: LAPACK
  arguments: m n a lda ipiv info
  updates: {a: "(m, n)"}
  writes: {ipiv: "min(m, n)"}
  multiply_adds: max(m, n) * min(m, n) ** 2 / 2 - min(m, n) ** 3 / 6
  model: lu
  steps: min(m, n)
  cuda_batched: cublas{P}getrfBatched
getrs:
  library: LAPACK
  arguments: trans n nrhs a lda ipiv b ldb info
  reads: {a: "(n, n)", ipiv: n}
  updates: {b: "(n, nrhs)"}
  multiply_adds: n * n * nrhs
  model: substitution
  steps: 2 * n
  cuda_batched: cublas{P}getrsBatched
gesv:
  library: LAPACK
  arguments: n nrhs a lda ipiv b ldb info
  updates: {a: "(n, n)", b: "(n, nrhs)"}
  writes: {ipiv: n}
  multiply_adds: n ** 3 / 3 + n * n * nrhs
  model: lu
  steps: n
  cuda: cusolverDn{P}getrf + cusolverDn{P}getrs
  cuda_batched: cublas{P}getrfBatched + cublas{P}getrsBatched
potrf:
  library: LAPACK
  arguments: uplo n a lda info
  updates: {a: "(n, n)"}
  multiply_adds: n ** 3 / 6
  model: cholesky
  steps: n
  cuda_batched: cusolverDn{P}potrfBatched
potrs:
  library: LAPACK
  arguments: uplo n nrhs a lda b ldb info
  reads: {a: "(n, n)"}
  updates: {b: "(n, nrhs)"}
  multiply_adds: n * n * nrhs
  model: substitution
  steps: 2 * n
  cuda_batched: cusolverDn{P}potrsBatched
geqrf:
  library: LAPACK
  arguments: m n a lda tau work lwork info
  updates: {a: "(m, n)"}
  writes: {tau: "min(m, n)"}
  multiply_adds: max(m, n) * min(m, n) ** 2 - min(m, n) ** 3 / 3
  model: qr
  steps: min(m, n)
  cuda_batched: cublas{P}geqrfBatched

# These iterate, so their counts are the usual estimates (Golub and Van Loan, Matrix Computations, chapter 8).
syev: &syev
  library: LAPACK
  precisions: sd
  arguments: jobz uplo n a lda w work lwork info
  updates: {a: "(n, n)"}
  writes: {w: n}
  real: [w, rwork]
  multiply_adds: n ** 3 * (4.5 if jobz == 'V' else 2 / 3)
  model: eigen
  steps: n
  cuda: cusolverDn{P}syevd
  cuda_batched: cusolverDn{P}syevjBatched
heev: &heev
  <<: *syev
  precisions: cz
  arguments: jobz uplo n a lda w work lwork rwork info
  cuda: cusolverDn{P}heevd
  cuda_batched: cusolverDn{P}heevjBatched
syevd: {<<: *syev, arguments: jobz uplo n a lda w work lwork iwork liwork info}
heevd: {<<: *heev, arguments: jobz uplo n a lda w work lwork rwork lrwork iwork liwork info}
gesvd:
  library: LAPACK
  arguments: jobu jobvt m n a lda s u ldu vt ldvt work lwork rwork info
  c_result: superb
  updates: {a: "(m, n)"}
  writes:
    s: min(m, n)
    u: (m, m) if jobu == 'A' else (m, min(m, n)) if jobu == 'S' else (0, 0)
    vt: (n, n) if jobvt == 'A' else (min(m, n), n) if jobvt == 'S' else (0, 0)
  real: [s, rwork, superb]
  multiply_adds: >-
    max(m, n) * min(m, n) ** 2 * (2 if jobu == 'N' else 7)
    + min(m, n) ** 3 * (-2 / 3 if jobvt == 'N' else 4)
  model: svd
  steps: min(m, n)
  cuda_batched: cusolverDn{P}gesvdjBatched
