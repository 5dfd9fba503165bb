! Right answer: the first three kernels can be `do concurrent`. The fourth calls a function that is not
! pure, and the fifth needs an atomic update. With GCC's OpenMP, each gets `simd`.
module laws
  implicit none
contains
  pure real(8) function flux(x, k)
    real(8), intent(in) :: x
    integer, intent(in) :: k
    flux = 2 * exp(-x / k)
  end function
  real(8) function drag(x)
    real(8), intent(in) :: x
    drag = exp(-x)
  end function
end module
program nests
  use laws
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), h(:)
  real(8) :: t, total, most
  integer :: n, i, j, k, step
  n = 400 - 363 * command_argument_count()
  allocate(u(n, n), v(n, n), h(n * n))
  u = 1; v = 0; h = 0; total = 0; most = 0
  do step = 1, 12
    columns: do j = 2, n - 1
      rows: do i = n - 1, 2, -1
        t = 0
        do k = 1, 2
          t = t + flux(u(i - 1, j) + 0.01d0 * i * j, k)
        end do
        if (t > 1.7d0) cycle rows
        v(i, j) = t
      end do rows
    end do columns
    do j = 1, n; do i = 1, n
      total = total + exp(v(i, j)); most = max(most, v(i, j))
    end do; end do
    u = 0.5d0 * u + exp(-v)
    do j = 1, n
      do i = 1, n
        v(i, j) = drag(u(i, j) + v(i, j))
      end do
    end do
    do j = 1, n
      do i = 1, n
        k = 1 + mod(int(1000 * exp(u(i, j))), n * n)
        h(k) = h(k) + 1
      end do
    end do
  end do
  print *, total, most, sum(u), sum(v), maxval(h)
end program
