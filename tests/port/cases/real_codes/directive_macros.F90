! Right answer: the loop in relax() is ported, and peak() sees its results. Macros make their OpenMP.
#define THREADS(clauses) !$omp parallel do clauses
#define THREADS_END !$omp end parallel do
module field
  implicit none
  integer, parameter :: n = 100000
  real(8), allocatable :: u(:), highest(:)
contains
  subroutine relax()
    integer :: i
    real(8) :: x
    THREADS(private(x))
    do i = 1, n
      x = u(i) + 1d-5 * i
      u(i) = sin(x) + exp(-x * x)
    end do
    THREADS_END
  end subroutine
  subroutine peak()
    integer :: k
    THREADS(schedule(static))
    do k = 1, 4
      highest(k) = max(highest(k), u(1000 * k))
    end do
    THREADS_END
  end subroutine
end module
program main
  use field
  integer :: step
  allocate (u(n), highest(4))
  u = 0
  highest = 0
  do step = 1, 60
    call relax()
    call peak()
  end do
  print *, highest
end program
