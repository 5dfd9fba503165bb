! One call hands on a section with gaps. The procedures that get the whole array can still name it.
module fields
  implicit none
contains
  subroutine noise(p)
    real(8) :: p(:, :)
    p(2, 2) = p(2, 2) + 1
  end subroutine
  subroutine start(n, p)
    integer :: n, i, j
    real(8) :: p(0:, 0:)
    do j = 0, n + 1
      do i = 0, n + 1
        p(i, j) = mod(i + 3 * j, 7)
      end do
    end do
    call noise(p(1:n, 1:n))
  end subroutine
  subroutine relax(n, nh, p, weight)
    integer, intent(in) :: n, nh
    real(8), intent(inout) :: p(1 - nh:, 1 - nh:)
    real(8), optional :: weight(n, n)
    integer :: i, j
    if (present(weight)) then
      do j = 1, n
        do i = 1, n
          if (abs(weight(i, j)) < 1d-9) then
            p(i, j) = 0
          else
            p(i, j) = sin(p(i, j)) + cos(p(i, j)) / weight(i, j)
          end if
        end do
      end do
    end if
  end subroutine
  subroutine step(n, p, weight)
    integer :: n
    real(8) :: p(0:, 0:), weight(n, n)
    call relax(n, 1, p, weight)
  end subroutine
end module

program some_gaps
  use fields
  implicit none
  real(8), allocatable :: p(:, :), weight(:, :)
  integer :: n, at
  n = 400
  allocate (p(0:n + 1, 0:n + 1), weight(n, n))
  weight = 2
  call start(n, p)
  do at = 1, 60
    call step(n, p, weight)
  end do
  print *, p(2, 2), p(n, 7)
end program
