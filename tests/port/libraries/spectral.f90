! FFTW's interface for Fortran 2003, with plans in a module and executions on a routine's arguments.
module transforms
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  type(c_ptr) :: there, back
contains
  subroutine smooth(u, h)
    real(c_double), intent(inout) :: u(:, :)
    complex(c_double_complex), intent(out) :: h(:, :)
    integer :: i, j
    call fftw_execute_dft_r2c(there, u, h)
    do j = 1, size(h, 2)
      do i = 1, size(h, 1)
        h(i, j) = h(i, j) / (size(u) * (1 + 1d-4 * i))
      end do
    end do
    call fftw_execute_dft_c2r(back, h, u)
  end subroutine
end module

program spectral
  use transforms
  implicit none
  real(c_double), allocatable :: u(:, :), wide(:, :)
  complex(c_double_complex), allocatable :: h(:, :)
  integer :: n, i, step
  n = 300 + 3 * command_argument_count()
  allocate (u(n, 250), wide(n + 2, 250), h(n / 2 + 1, 250))
  there = fftw_plan_dft_r2c_2d(250, n, u, h, fftw_estimate)
  back = fftw_plan_dft_c2r_2d(250, n, h, u, fftw_estimate)
  u = reshape([(mod(7 * i, 19), i=1, size(u))], shape(u))
  wide = 1
  wide(2:n + 1, :) = u
  do step = 1, 50
    call smooth(u, h)
  end do
  if (command_argument_count() > 0) call smooth(wide(2:n + 1, :), h)
  print '(3es20.11)', u(1, 1), u(17, 5), wide(4, 4)
  call fftw_destroy_plan(there)
end program
