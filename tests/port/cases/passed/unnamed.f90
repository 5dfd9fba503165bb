! Column physics whose tables, sizes and scratch are in modules that the loop's own procedure does not use.
module tables
  implicit none
  private
  public :: levels, weight, rate, work, set_tables, with_secret
  integer :: levels
  real(8), allocatable :: weight(:), rate(:), secret(:)
  real(8) :: work(40)
contains
  subroutine set_tables(way)
    integer :: way, k
    levels = 12 + way
    allocate (weight(levels), rate(0:levels), secret(levels))
    do k = 1, levels
      weight(k) = 1d0 / k
      rate(k) = k + way
      secret(k) = 3 * k
    end do
  end subroutine
  real(8) function with_secret(k)
    integer :: k
    with_secret = secret(k)
  end function
end module

module physics
  implicit none
contains
  subroutine solve(active, most, q)
    integer, intent(in) :: active, most
    real(8) :: q(most), gain(active)
    integer :: k
    real(8) :: first = 1.5d0, steps(2)
    data steps/1d0, 2d0/
    gain(1) = first * steps(1 + mod(active, 2))
    do k = 2, active
      gain(k) = gain(k - 1) + q(k)
    end do
    q(1) = q(1) + 1 / gain(active)
  end subroutine
  subroutine unbounded(active, q)
    integer, intent(in) :: active
    real(8) :: q(12), gain(active)
    integer :: k
    do k = 1, active
      gain(k) = k * q(1)
    end do
    q(2) = sum(gain)
  end subroutine
  subroutine column(q, active)
    use tables
    real(8) :: q(levels), flux(levels)
    integer :: active, k
    do k = 1, levels
      flux(k) = weight(k) * q(k)
      work(k) = rate(k)
    end do
    do k = 1, levels
      q(k) = q(k) + flux(levels + 1 - k) / work(levels + 1 - k)
    end do
    call solve(active, levels, q)
  end subroutine
  subroutine hidden(q)
    use tables
    real(8) :: q(levels)
    q(1) = q(1) + with_secret(2)
  end subroutine
  subroutine tuned(q, way)
    real(8) :: q(12), factor = 2
    integer :: way
    if (way < 0) factor = 3
    q(3) = factor * q(3)
  end subroutine
  subroutine warm()
    use tables
    weight = 1.5d0 * weight
  end subroutine
end module

program driver
  use tables, only: set_tables
  use physics
  implicit none
  real(8), allocatable :: q(:, :)
  real(8) :: rate
  integer :: way, c, step
  character(8) :: word
  call get_command_argument(1, word)
  read (word, *) way
  call set_tables(way)
  allocate (q(12 + way, 200), source=1d0)
  rate = 0.5d0
  do step = 1, 4
    do c = 1, 200 ! ported
      call column(q(:, c), 1 + mod(c, 12 + way))
    end do
    call warm()
  end do
  do c = 1, 200 ! stays: is not known before the loop
    call unbounded(1 + mod(c, 50), q(:, c))
  end do
  do c = 1, 200 ! in explicit stays: cannot name
    call hidden(q(:, c))
  end do
  call tuned(q(:, 1), -way)
  do c = 1, 200 ! stays: never ran
    call tuned(q(:, c), 0)
  end do
  print *, rate * sum(q), q(1, 7)
end program
