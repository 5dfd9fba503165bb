! Loops marked `ported` must get a directive, and those marked `stays` must not, for the reason given.
module plate_mod
  implicit none
  private
  public :: plate_type, prepare, advance
  type :: plate_type
    integer :: n
    real(8), allocatable :: heat(:, :), next(:, :)
  end type plate_type
  real(8), allocatable :: flux(:, :)
  real(8), public :: loss = 0.99d0
contains
  subroutine prepare(plate, n)
    type(plate_type), intent(out) :: plate
    integer, intent(in) :: n
    plate%n = n
    allocate(plate%heat(0:n, n), plate%next(0:n, n), flux(n, n))
    call random_seed()
    plate%heat(:, :) = 1
    plate%next(:, :) = 0
  end subroutine prepare

  pure real(8) function slope(a, b)
    real(8), intent(in) :: a, b
    slope = 0.3d0 * (a - b)
  end function slope

  real(8) function lossy(a)
    real(8), intent(in) :: a
    lossy = loss * a
  end function lossy

  subroutine advance(plate)
    type(plate_type), intent(inout) :: plate
    integer :: i, j
    !$omp parallel do
    do j = 1, plate%n ! ported
      do i = 1, plate%n
        flux(i, j) = slope(plate%heat(i - 1, j), plate%heat(i, j))
      end do
    end do
    !$omp end parallel do
    plate%next(1:, :) = plate%heat(1:, :) + flux ! ported
    plate%heat = plate%next ! ported
    do j = 1, plate%n ! ported
      plate%heat(1, j) = lossy(plate%heat(1, j))
    end do
  end subroutine advance
end module plate_mod

program main
  use plate_mod
  implicit none
  type(plate_type) :: plate
  real(8), allocatable :: a(:), b(:), spare(:)
  character(len=16) :: word
  integer :: n, step, i, counts(0:7)
  call get_command_argument(1, word)
  read (word, *) n
  loss = loss - n * 1d-4
  call prepare(plate, n)
  allocate(a(n), b(n), source=1d0)
  counts = 0
  do step = 1, 5
    plate%heat(n / 2, 3) = plate%heat(n / 2, 3) + step
    call advance(plate)
    do i = 2, n ! ported
      b(i) = a(i - 1) + plate%heat(i, 3)
      counts(mod(i * i, 8)) = counts(mod(i * i, 8)) + 1
    end do
    call move_alloc(a, spare)
    call move_alloc(b, a)
    call move_alloc(spare, b)
    if (mod(step, 2) == 0) call report
  end do
  print *, sum(plate%heat), sum(a), sum(b), counts
contains
  subroutine report
    print *, a(n / 2 + 1), maxval(plate%heat)
  end subroutine report
end program main
