! Runs that never end, one for each word. Each step prints its number, so that the steps can be counted.
program forms
  implicit none
  integer, parameter :: n = 256
  real(8), save :: u(n, n) = 0, v(n, n) = 0
  character(20) :: form
  integer :: t, i, j, steps
  call get_command_argument(1, form)
  steps = 2000000000 - command_argument_count()
  t = 0
  select case (form)
  case ("counted")
    do t = 0, steps ! counted
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = 0.5 * (u(i - 1, j) + u(i, j + 1)) + 1
        end do
      end do
      u = v
      print '(i0)', t
    end do
  case ("conditional")
    do while (u(2, 2) >= 0) ! conditional
      call step()
    end do
  case ("endless")
    do ! endless
      v(2:n - 1, :) = 0.5 * (u(1:n - 2, :) + u(3:n, :)) + 1
      u = v
      print '(i0)', t
      t = t + 1
      if (t > steps) exit
    end do
  case ("jumps")
10  call step() ! jumps
    if (u(2, 2) >= 0) goto 10
  end select
contains
  subroutine step()
    integer :: j
    do j = 1, n
      v(2:n - 1, j) = 0.5 * (u(1:n - 2, j) + u(3:n, j)) + 1
    end do
    u = v
    print '(i0)', t
    t = t + 1
  end subroutine
end program
