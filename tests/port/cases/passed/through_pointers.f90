! Procedure pointers and dummy procedures. Those that can lead to one procedure alone are called by name.
module laws
  implicit none
  abstract interface
    real(8) function law(x)
      real(8), intent(in) :: x
    end function
  end interface
  procedure(law), pointer :: always => null(), chosen => null()
contains
  real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2 * x
  end function
  real(8) function square(x)
    real(8), intent(in) :: x
    square = x * x
  end function
  subroutine step(n, a, given)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n)
    procedure(law) :: given
    integer :: i
    do i = 1, n ! ported
      a(i) = always(a(i)) + given(a(i))
    end do
    do i = 1, n ! stays: may lead to `square` or `twice`
      a(i) = chosen(a(i))
    end do
  end subroutine
end module

program through_pointers
  use laws
  implicit none
  real(8), allocatable :: a(:)
  integer :: i, n, way
  character(8) :: word
  call get_command_argument(1, word)
  read (word, *) way
  n = 100 + 17 * way
  a = [(mod(i, 7), i=1, n)]
  always => twice
  chosen => twice
  if (way > 0) chosen => square
  call step(n, a, square)
  print *, sum(a)
end program
