! Line solves that take turns with large scratch in a common block. Each fills only a part of it.
subroutine clear(n)
  implicit none
  integer :: n, m
  real(8) :: pivots(8), rows(3, 0:500), spare(4)
  common /work/ pivots, rows, spare
  do m = 1, 3
    rows(m, 0) = m
    rows(m, n + 1) = 0
  end do
end subroutine

subroutine scale_row(row)
  implicit none
  real(8) :: row(3)
  row(2) = row(2) / (2 + row(1))
end subroutine

subroutine solve(n, q, way)
  implicit none
  integer :: n, way, i, j
  real(8) :: q(n, n), pivots(8), rows(3, 0:500), spare(4)
  common /work/ pivots, rows, spare
  do j = 1, n ! ported
    call clear(n)
    do i = 1, n
      rows(1, i) = q(i, j)**2
      rows(2, i) = q(i, j) + rows(2, i - 1)
      call scale_row(rows(1, i))
    end do
    do i = 1, n
      q(i, j) = rows(2, i) + rows(2, i + 1)
    end do
  end do
  do i = 1, n ! ported
    call clear(n)
    do j = 1, n
      rows(2, j) = sin(q(i, j)) + rows(2, j - 1) / 2
    end do
    do j = 1, n
      q(i, j) = rows(2, j + 1) - rows(2, j)
    end do
  end do
  do j = 1, n ! stays: may be read after it
    do i = 1, 4
      spare(i) = q(i, j)
    end do
    do i = 1, 4
      q(i, j) = spare(5 - i)
    end do
  end do
end subroutine

subroutine show()
  real(8) :: pivots(8), rows(3, 0:500), spare(4)
  common /work/ pivots, rows, spare
  print *, spare(2)
end subroutine

program lines
  implicit none
  real(8), allocatable :: q(:, :)
  character(8) :: word
  integer :: way, n, step
  call get_command_argument(1, word)
  read (word, *) way
  n = 40 + way
  allocate (q(n, n))
  q = reshape([(sin(1d0 * step), step=1, n * n)], [n, n])
  do step = 1, 3
    call solve(n, q, way)
    if (way == 2) call show()
  end do
  print *, sum(q), q(3, 7)
end program
