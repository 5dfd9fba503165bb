! Right answer: the array statement is ported, since dfloat is as elemental as real.
program specific_name
  implicit none
  integer, parameter :: n = 100000
  real(8) :: u(n)
  integer :: i, step, counts(n)
  counts = [(mod(i, 17), i = 1, n)]
  u = 0
  do step = 1, 100
    u = sin(u + dfloat(counts)) + exp(-u * u)
  end do
  print *, sum(u)
end program
