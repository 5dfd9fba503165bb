! Array statements between automatic scratch, components and targets, none of which needs a temporary.
module fields
  implicit none
  type state
    real(8), allocatable :: old(:, :), new(:, :)
  end type
contains
  subroutine blend(n, m, q)
    integer, intent(in) :: n, m
    real(8), intent(inout), target :: q(m, n)
    real(8) :: left(m), right(m), mean(m)
    integer :: i
    do i = 1, n ! ported
      left(:) = q(:, i)
      right = 2 * left + i
      mean(:) = (left(:) + right(:)) / 2
      q(:, i) = mean - sum(right) / m
    end do
  end subroutine
  subroutine relax(n, s)
    integer, intent(in) :: n
    type(state), intent(inout) :: s
    integer :: i
    do i = 2, n ! ported
      s%new(:, i) = s%old(:, i) + s%old(:, i - 1)
    end do
  end subroutine
end module

program sections
  use fields
  implicit none
  type(state) :: s
  integer :: i, n, m, way
  character(8) :: given
  call get_command_argument(1, given)
  read (given, *) way
  n = 60 + 11 * way
  m = 5 + way
  allocate (s%old(m, n), s%new(m, n), source=1d0)
  s%old = reshape([(mod(7 * i, 13), i=1, m * n)], [m, n])
  call blend(n, m, s%old)
  call relax(n, s)
  print *, sum(s%old**2), sum(s%new**2)
end program
