! Right answer: the kernels get `it%rate` in a variable, and `fall` from a pool that is no allocatable.
module columns
  implicit none
  type :: settings
    real(8) :: rate
    real(8), allocatable :: q(:, :)
  end type
contains
  subroutine settle(nz, q)
    integer, intent(in) :: nz
    real(8), intent(inout) :: q(nz)
    real(8) :: fall(nz)
    integer :: k
    do k = 1, nz
      fall(k) = 0.1d0 * exp(-q(k))
    end do
    do k = 1, nz
      q(k) = q(k) + fall(nz + 1 - k)
    end do
  end subroutine
end module

program values
  use columns
  implicit none
  type(settings) :: it
  integer :: nz, nc, c, k, step
  nz = 12 + command_argument_count()
  nc = 20000
  allocate (it%q(nz, nc), source=1d0)
  do step = 1, 20
    it%rate = 1d0 / step
    do c = 1, nc
      do k = 1, nz
        it%q(k, c) = sin(it%q(k, c) + it%rate * k + c)
      end do
    end do
    do c = 1, nc
      call settle(nz, it%q(:, c))
    end do
  end do
  print '(es16.8)', sum(it%q**2)
end program
