! Array statements in which iterations meet, so that each element's update must be atomic.
module pushes
  implicit none
contains
  subroutine push(into, by)
    real(8), intent(inout) :: into(3)
    real(8), intent(in) :: by
    into(:) = into(:) + exp(by) * sin(by) + log(2 + by) * tanh(by)
  end subroutine
  subroutine in_any_space(d, n, r, f)
    integer, intent(in) :: d, n
    real(8), intent(in) :: r(d, n)
    real(8), intent(inout) :: f(d, n)
    real(8) :: share(d)
    integer :: i
    do i = 1, n ! stays: uses a pool
      share = r(:, i) / i
      f(:, 1 + mod(i, 4)) = f(:, 1 + mod(i, 4)) + share
    end do
  end subroutine
end module

program pair_forces
  use pushes
  implicit none
  real(8), allocatable :: r(:, :), f(:, :)
  real(8) :: gap(3), pull(3), centre(3)
  integer :: i, j, n, more
  character(8) :: given
  call get_command_argument(1, given)
  read (given, *) more
  n = 40 + 7 * more
  allocate (r(3, n), f(3, n), source=0d0)
  r = reshape([(mod(i * 7 + more, 13) / 8d0, i=1, 3 * n)], [3, n])
  do i = 1, n - 1 ! ported
    do j = i + 1, n
      gap = r(:, i) - r(:, j)
      pull = gap / (1 + sum(gap**2))
      f(:, i) = f(:, i) + pull
      if (j > 3) f(:, j) = f(:, j) - pull + gap(:) / 4
    end do
  end do
  centre = 0
  do i = 1, n ! ported
    centre = centre + r(:, i)
  end do
  do i = 1, n ! stays: atomic
    call push(f(:, 1 + mod(i, 3)), r(1, i))
  end do
  call in_any_space(size(r, 1), n, r, f)
  print *, sum(f**2), f(2, n), centre
end program
