! BLAS and LAPACK calls between loops. Its scalars come from arrays, and go to them.
program solver
  implicit none
  integer, parameter :: n = 160
  real(8), allocatable :: a(:, :), b(:, :), c(:, :), norms(:)
  real(8), external :: dnrm2
  integer :: pivots(n), step, i, j, info
  allocate (a(n + 3, n), b(n, n), c(n, n), norms(12))
  do j = 1, n
    do i = 1, n + 3
      a(i, j) = sin(real(i * j, 8)) / n
    end do
  end do
  b = a(1:n, :)
  do step = 1, 12
    call dgemm('n', 't', n, n, n, 1d0, a(2, 1), n + 3, &
               b, n, 0d0, c, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + merge(2d0, 0d0, i == j) + 1d-3 * sin(b(i, j))
      end do
    end do
    if (command_argument_count() > 0) c(3, 3) = c(3, 3) + b(2, 2)
    if (step > 1) call dscal(n * n, c(1, 1), b, 1)
    call dgesv(n, n, c, n, pivots, b, n, info)
    if (info /= 0) stop 3
    norms(step) = dnrm2(n * n, b, 1)
  end do
  print '(4es20.11)', norms, b(5, 7)
end program
