! Line solves that allocate their own scratch.
subroutine solve(q, n)
  implicit none
  integer :: n, k
  real(8) :: q(n), first(n)
  real(8), dimension(:), allocatable :: gain
  real(8), allocatable :: pair(:, :)
  allocate (gain(0:n), pair(n, 2))
  if (q(1) > 1d9) stop 'too large'
  gain = 1
  do k = 1, n
    gain(k) = gain(k - 1) + q(k)
    pair(k, 2) = sin(q(k))
    first(k) = k
  end do
  do k = 1, n
    q(k) = gain(n - k) / first(n + 1 - k) + pair(n + 1 - k, 2) + size(gain)
  end do
  deallocate (gain)
end subroutine

subroutine grow(q, n)
  implicit none
  integer :: n
  real(8) :: q(n)
  real(8), allocatable :: longer(:)
  allocate (longer(n))
  longer = q(:n - 1)
  q(1) = size(longer) + longer(2)
end subroutine

program lines
  implicit none
  real(8), allocatable :: q(:, :)
  character(8) :: word
  integer :: n, c
  call get_command_argument(1, word)
  read (word, *) n
  n = n + 9
  allocate (q(n, 300))
  q = reshape([(mod(c, 23), c=1, 300 * n)], [n, 300])
  do c = 1, 300 ! ported
    call solve(q(:, c), n)
  end do
  do c = 1, 300 ! stays: allocates
    call grow(q(:, c), n)
  end do
  print *, sum(q), q(3, 7)
end program
