! Right answer: each loop says whether it is ported. The output is the same, in the same order.
program asides
  implicit none
  real(8), allocatable :: u(:, :)
  real(8) :: t0, t1, spent, total
  integer :: n, m, way, i, j, status
  character(8) :: word
  call get_command_argument(1, word)
  read (word, *) way
  n = 12 + way
  allocate (u(n, n), source=1d0)
  spent = 0
  total = 0
  status = 0
  do j = 1, n ! ported as collapse
    if (mod(j, 3) == 0) write (*, '(a, i4, a, i4)') 'column', j, &
        ' of', n
    do i = 1, n
      u(i, j) = sin(u(i, j) + i * j)
    end do
  end do
  columns: do j = n, 1, -2 ! ported
    call cpu_time(t0)
    do i = 1, n
      total = total + u(i, j)
    end do
    call cpu_time(t1)
    spent = spent + (t1 - t0)
    print 10, j
  end do columns
10 format ('summed', i4)
  do j = 1, n ! stays: input or output
    u(1, j) = 2 * u(1, j)
    if (way > 0) print *, u(1, j) > 0
  end do
  do j = 1, n ! stays: input or output
    if (way > 0) write (word, '(i1)') mod(j, 10)
    u(2, j) = ichar(word(1:1))
  end do
  do j = 1, n ! stays: input or output
    if (way > 0) write (*, *, iostat=status) j
    u(3, j) = status
  end do
  m = n
  do j = 1, m ! stays: input or output
    if (way > 0) print *, j
    m = j
    u(4, j) = m
  end do
  print '(2es18.10, l2)', total, sum(u), spent >= 0
end program
