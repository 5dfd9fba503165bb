! Right answer: the loop over the cells is ported. Each cell's `u` and `flux` are attached once, around the
! steps, and `unused` never goes to the device. The sum in each cell comes back after the steps.
module cell_data
  implicit none
  type state_type
    real(8), allocatable :: unused(:), flux(:, :)
  end type
  type cell_type
    integer :: n
    real(8) :: total
    real(8), allocatable :: u(:)
    type(state_type) :: state
  end type
contains
  subroutine react(cells)
    type(cell_type), intent(inout) :: cells(:)
    integer :: i, k
    do i = 1, size(cells)
      cells(i)%total = 0
      do k = 1, cells(i)%n
        cells(i)%u(k) = cos(cells(i)%u(k) + cells(i)%state%flux(k, 2))
        cells(i)%total = cells(i)%total + cells(i)%u(k)
      end do
    end do
  end subroutine
end module

program reaction
  use cell_data
  implicit none
  type(cell_type), allocatable :: cells(:)
  integer :: i, step, n
  n = 2000/(1 + 99*command_argument_count())
  allocate (cells(n))
  do i = 1, n
    cells(i)%n = mod(i, 7)*5
    if (mod(i, 14) == 0) cycle
    allocate (cells(i)%u(cells(i)%n), cells(i)%state%flux(cells(i)%n, 2), cells(i)%state%unused(9))
    cells(i)%u(:) = i
    cells(i)%state%flux(:, :) = 0.01d0*i
  end do
  do step = 1, 1000
    call react(cells)
    if (n < 100 .and. mod(step, 300) == 0) then
      do i = 1, 6
        cells(i)%u(2) = cells(i)%u(3) + 1
        cells(i)%state%flux(1, 2) = cells(i)%u(1)
      end do
    end if
  end do
  print '(3es16.8)', sum(cells%total), cells(3)%u(1), cells(n - 1)%u(2)
end program
