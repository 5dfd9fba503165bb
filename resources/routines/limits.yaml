# What the GPU libraries cannot do, by their manuals, and what a port does instead. docs/contributing/routines.md explains the
# fields. Every entry that applies is taken, from the top.
#
# The other routines of algebra.yaml have no limit on their shapes. That holds for cuSOLVER's syevjBatched and
# heevjBatched, and for all of rocSOLVER, whose gesvd and batched potrs take any sizes.
limits:
  # cuSOLVER's manual: gesvdjBatched, gesvd (remark 1) and potrsBatched (remark 1). gesvdaStridedBatched takes larger
  # matrices, but only approximates.
  - makers: [NVIDIA]
    routines: [gesvd]
    when: batched and max(m, n) > 32
    says: gesvdjBatched takes at most 32 by 32
    one_at_a_time: true
  - makers: [NVIDIA]
    routines: [gesvd]
    when: not batched and m < n
    says: gesvd needs m >= n
    remedy: transpose the matrix before and the vectors after, and swap u and vt
    passes: "1"
  - makers: [NVIDIA]
    routines: [potrs]
    when: batched and nrhs > 1
    says: potrsBatched takes one right-hand side
    remedy: solve with the factor and then with its transpose
    call: cublas{P}trsmBatched
    passes: "1"

  # cuBLAS's manual: getrfBatched has one size, n. Of these products, only gemm has a batched form.
  - makers: [NVIDIA]
    routines: [getrf]
    when: batched and m != n
    says: getrfBatched takes only square matrices
    one_at_a_time: true
  - makers: [NVIDIA]
    routines: [symm]
    when: batched
    says: cuBLAS has no batched symm
    remedy: fill in the other triangle first
    passes: "1"
  - makers: [NVIDIA]
    routines: [syrk, herk]
    when: batched
    says: cuBLAS has no batched syrk or herk, and gemm writes both triangles
    work: "2"

  # cuFFT, rocFFT and oneMKL have complex and real transforms of one to three dimensions, in one batch with one step.
  - routines: [r2r]
    says: the GPU's library has no real-to-real transforms
    remedy: write a kernel that shuffles the data before and one after
    passes: 2 * rank
  - routines: [r2r]
    when: kind in ('REDFT00', 'RODFT00')
    says: this kind is mirrored to twice its length
    work: "2"
  - routines: [c2c, r2c, c2r]
    when: rank > 3
    says: a plan has at most three dimensions
    remedy: use several in turn
  - routines: [c2c, r2c, c2r]
    when: arrays == 'nested'
    says: a plan has one batch with one step
    remedy: pack the data before and unpack it after
    passes: "2"
  # rocFFT takes split arrays as they are, and calls them planar.
  - makers: [NVIDIA]
    routines: [c2c, r2c, c2r]
    when: arrays == 'split'
    says: cuFFT takes no split arrays
    remedy: interleave the real and imaginary parts in a copy
    passes: "2"
  # "Data Layout" in cuFFT's manual, and rocfft_execute in rocFFT's.
  - makers: [NVIDIA, AMD]
    routines: [c2r]
    when: input == 'preserved'
    says: it overwrites the input that FFTW was told to preserve
    remedy: give it a copy
    passes: "1"
  - makers: [AMD]
    routines: [c2c, r2c]
    when: input == 'preserved'
    says: rocFFT may overwrite its input
    remedy: give it a copy if that is read again
