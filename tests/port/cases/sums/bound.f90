! Sums of a derived type whose `+` is bound to it, into a variable and into a dummy.
module tallies
  implicit none
  type tally
    real(8) :: mass, heat
    logical :: is_hot
  contains
    procedure :: merged
    generic :: operator(+) => merged
  end type
  type twisted
    real(8) :: x, y
  contains
    procedure :: crossed
    generic :: operator(+) => crossed
  end type
contains
  function merged(left, right)
    class(tally), intent(in) :: left, right
    type(tally) :: merged
    merged%heat = left%heat + right%heat
    merged%mass = left%mass + right%mass
    merged%is_hot = left%is_hot .or. right%is_hot
  end function
  function crossed(left, right) result(both)
    class(twisted), intent(in) :: left, right
    type(twisted) :: both
    both%x = left%x + right%y
    both%y = left%y + right%x
  end function
  subroutine weigh(n, a, whole)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n)
    type(tally), intent(inout) :: whole
    type(tally) :: part
    integer :: i
    do i = 1, n ! ported
      if (a(i) > 2) then
        part%mass = a(i)
        part%heat = i
        part%is_hot = i > 220
        whole = whole + part
      end if
    end do
  end subroutine
end module

program bound
  use tallies
  implicit none
  real(8), allocatable :: a(:)
  type(tally), allocatable :: cells(:)
  type(tally) :: first, second
  type(twisted) :: knot, strand
  integer :: i, n, more
  character(8) :: given
  call get_command_argument(1, given)
  read (given, *) more
  n = 200 + 37 * more
  allocate (a(n), cells(n))
  do i = 1, n
    a(i) = mod(i * 7 + more, 13)
    cells(i) = tally(a(i), 2 * i, i == 230)
  end do
  first = tally(1, 2, .false.)
  call weigh(n, a, first)
  second = tally(3, 4, .false.)
  do i = 1, n ! ported
    if (a(i) < 12) second = second + cells(i)
  end do
  knot = twisted(1, 2)
  do i = 1, n ! stays: may do more than add their members
    strand%x = a(i)
    strand%y = i
    knot = knot + strand
  end do
  print *, first, second, knot
end program
