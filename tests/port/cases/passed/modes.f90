! A callee that sets or reads its arguments as its mode says. Only a constant mode settles which.
module gas
  implicit none
  integer, parameter :: from_pressure = 1, from_energy = 2
contains
  subroutine state(mode, p, e)
    integer, intent(in) :: mode
    real(8), intent(inout) :: p, e
    if (mode == from_pressure) then
      e = 2.5d0 * p
      p = p + 1
    else if (mode /= from_energy) then
      p = 0
    else
      p = 0.4d0 * e + exp(-e) / (1 + sqrt(e)) + log(1 + e) * tanh(e) + atan(e) / (2 + e**3)
    end if
  end subroutine
  subroutine restless(mode, p, e)
    integer, value :: mode
    real(8), intent(inout) :: p, e
    if (e > 50) mode = from_pressure
    call state(mode, p, e)
  end subroutine
end module

program modes
  use gas
  implicit none
  real(8), allocatable :: a(:)
  real(8) :: p, e, q, r
  integer :: i, n, way, mode
  character(8) :: word
  call get_command_argument(1, word)
  read (word, *) way
  n = 100 + 17 * way
  a = [(mod(i, 7) + 11 * way, i=1, n)]
  do i = 1, n ! ported
    e = a(i)
    call state(from_energy, p, e)
    a(i) = a(i) + p
  end do
  mode = from_energy - mod(way, 2)
  q = 1
  do i = 1, n ! stays: may keep a value
    e = a(i)
    call state(mode, q, e)
    a(i) = a(i) + q
  end do
  r = 1
  do i = 1, n ! stays: may keep a value
    e = a(i)
    call restless(from_energy, r, e)
    a(i) = a(i) + r
  end do
  print *, sum(a)
end program
