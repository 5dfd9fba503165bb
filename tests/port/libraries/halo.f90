! A ring of ranks that exchange one column in each step.
program halo
  use mpi
  implicit none
  type grid
    real(8), allocatable :: u(:, :)
  end type
  integer, parameter :: n = 500
  type(grid) :: g
  real(8), allocatable :: v(:, :)
  integer :: rank, ranks, up, down, step, i, j, error, requests(2)
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  up = mod(rank + 1, ranks)
  down = mod(rank + ranks - 1, ranks)
  allocate (g%u(n, 0:n + 1), v(n, 0:n + 1))
  v = 0
  do j = 0, n + 1
    g%u(:, j) = mod(j + rank, 17)
  end do
  do step = 1, 100
    call mpi_irecv(g%u(1, 0), n, mpi_double_precision, down, 0, mpi_comm_world, requests(1), error)
    call mpi_isend(g%u(:, n), n, mpi_double_precision, up, 0, mpi_comm_world, requests(2), error)
    call mpi_waitall(2, requests, mpi_statuses_ignore, error)
    do j = 1, n
      do i = 1, n
        v(i, j) = (g%u(i, j - 1) + g%u(i, j)) / (2 + 1d-3 * g%u(i, j))
      end do
    end do
    if (ranks > 0) call mpi_sendrecv(v(1, 1), n, mpi_double_precision, down, 1, v(1, n + 1), n, &
                                     mpi_double_precision, up, 1, mpi_comm_world, mpi_status_ignore, error)
    do j = 1, n
      do i = 1, n
        g%u(i, j) = (v(i, j) + v(i, j + 1)) / 1.999d0
      end do
    end do
  end do
  print '(i3, 2es22.12)', rank, g%u(3, 1), g%u(7, n)
  call mpi_finalize(error)
end program
