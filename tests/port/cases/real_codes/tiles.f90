! Right answer: the components enter the device once, where they are allocated, and leave nothing of the stack
! there. The update for the branch that never runs goes into that branch, and around its loops.
module tiles_data
  implicit none
  type tile
    real(8), allocatable :: u(:, :), v(:, :)
  end type
  type(tile), allocatable :: tiles(:)
  integer :: n = 300
contains
  subroutine make(t)
    integer, intent(in) :: t
    allocate (tiles(t)%u(n, n))
    allocate (tiles(t)%v(n, n))
    tiles(t)%u(1, 1) = t
  end subroutine
  subroutine fill(u, v)
    real(8) :: u(n, n), v(n, n)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        u(i, j) = cos(1d-2*i*j)
        v(i, j) = 0
      end do
    end do
  end subroutine
  subroutine bend(from, to)
    real(8) :: from(n, n), to(n, n)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        to(i, j) = sin(from(i, j)) + 1d-4*i
      end do
    end do
  end subroutine
  subroutine relax(u, v, shows)
    real(8) :: u(n, n), v(n, n)
    logical, intent(in) :: shows
    integer :: i, j
    do j = 1, n
      do i = 1, n
        v(i, j) = 0.5d0*exp(-v(i, j)**2)
      end do
    end do
    if (shows) then
      do j = 1, n, 100
        print '(es16.8)', sum(u(:, j))
      end do
    end if
  end subroutine
end module

program tiled
  use tiles_data
  implicit none
  integer :: t, step
  allocate (tiles(2))
  do t = 1, 2
    call make(t)
    call fill(tiles(t)%u, tiles(t)%v)
  end do
  do step = 1, 15
    do t = 1, 2
      call bend(tiles(t)%u, tiles(t)%v)
      call relax(tiles(t)%u, tiles(t)%v, command_argument_count() > 0)
    end do
    do t = 1, 2
      call bend(tiles(t)%v, tiles(t)%u)
    end do
  end do
  print '(2es16.8)', tiles(1)%u(7, 9), tiles(2)%v(n, n)
end program
