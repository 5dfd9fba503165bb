! An assignment of assumed shapes. The limits of its loops make gfortran copy the descriptors.
module copies
  implicit none
contains
  subroutine damp(from, to)
    real(8), intent(in) :: from(:)
    real(8), intent(out) :: to(:)
    to = exp(-from) + log(1 + from)
  end subroutine
end module

program assumed_shapes
  use copies
  implicit none
  real(8), allocatable :: a(:), b(:)
  integer :: step
  allocate (a(200000), b(200000), source=1d0)
  do step = 1, 30
    call damp(a, b)
    call damp(b, a)
  end do
  print *, a(7)
end program
