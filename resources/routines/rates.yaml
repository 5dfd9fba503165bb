# How fast GPU libraries run each model of routine, where the device has no recording. docs/contributing/forecast.md has the
# formula. Each figure is a judgement from the published timings named beside it, and none is fitted.
#
#   arithmetic, memory   shares of the data sheet's peaks
#   launches             of kernels, and waits for them, in one call
#   step_seconds         for each column that must wait for the one before
#   rereads              share of the operands' bytes that each step goes through again
#   doubt                factor at the ends of the 90% interval

# The memory share is that of cuFFT below, and is under what portcast's own probe reaches on an H100.
stream: &stream {arithmetic: 0.5, memory: 0.66, launches: 1, doubt: 2}
reduction: {<<: *stream, launches: 3}

# cuBLAS 7.0 on a K40: DGEMM levels off at 1,250 GFLOP/s, 74% of the boosted peak, and reaches 470 at n = 256
# (github.com/clMathLibraries/clBLAS, doc/performance/cuBLAS_7.0/Tesla_K40/dgemm.csv).
product: {arithmetic: 0.75, memory: 0.66, launches: 1, doubt: 2.5}

# cuFFT 7.0 on a K40: a pass over the data moves 190 GB/s, 66% of the peak. There is one for each dimension, and
# more for lengths over 2,048 (github.com/clMathLibraries/clFFT, docs/performance/cuFFT_7.0/Tesla_K40/).
fft: {arithmetic: 0.25, memory: 0.66, launches: 1, doubt: 2.5}

# cuSOLVER's potrf reaches about 70% of a P100's peak at n = 10,240 (github.com/ROCm/rocSOLVER, issue 453). On an
# L40S it takes 77 us at n = 128 and 331 us at 512, and 16 of those take 721 us as a batch
# (github.com/ml-explore/mlx, pull request 4208).
cholesky: &cholesky
  arithmetic: 0.7
  memory: 0.66
  launches: 2
  step_seconds: 0.6e-6
  batched_arithmetic: 0.1
  batched_step_seconds: 1.5e-6
  doubt: 4
# No source of its own: a triangular solve is taken to run as a Cholesky factorisation does.
substitution: *cholesky
# PyTorch's LU takes 13 to 16 ms at n = 1,024, on a card that is not named (github.com/pytorch/pytorch, pull
# request 56887).
lu: {<<: *cholesky, arithmetic: 0.6, step_seconds: 8.0e-6, batched_step_seconds: 3.0e-6}
# rocSOLVER's dgeqrf takes 15 ms at n = 300 and 202 ms at 3,000 (github.com/ROCm/rocSOLVER, issue 312). The figure
# here is cuSOLVER's, and follows from that and the factor at the end.
qr: {<<: *cholesky, arithmetic: 0.5, step_seconds: 12.0e-6, batched_step_seconds: 5.0e-6}
# In single precision at n = 100, cuSOLVER takes 1.8 ms for one matrix and 8.4 ms for a batch of 500
# (github.com/pytorch/pytorch, issue 174674).
eigen: &eigen
  <<: *cholesky
  arithmetic: 0.5
  step_seconds: 18.0e-6
  rereads: 0.08
  batched_arithmetic: 0.02
  batched_step_seconds: 18.0e-6
# zgesvd takes 48 ms at n = 400 on an A100 (github.com/tensor4all/tenferro-rs, issue 1849).
svd: {<<: *eigen, arithmetic: 0.2, step_seconds: 100.0e-6, rereads: 0.25}

# rocSOLVER's steps take this many times as long. Its ssyevd takes 130 ms at n = 1,024 on a Radeon RX 6900 XT
# (github.com/ROCm/rocSOLVER, pull request 1022), which is 7 times cuSOLVER's step; its solves differ less.
rocsolver_step_factor: 4
