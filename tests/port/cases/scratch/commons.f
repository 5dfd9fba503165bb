C     Constants, a table and scratch in common blocks, with lanes.
      subroutine shaped(x, out)
      double precision x, out, step, table(3), shift
      common /consts/ step, table, shift
      out = table(1) + x*table(3)
      end

      subroutine sweep(q, n)
      double precision q(n, n), step, table(3), shift
      double precision row(0:63), first, value
      common /consts/ step, table, shift
      common /work/ row, first
      do j = 1, n ! ported as teams
         first = q(1, j)*step
         do i = 1, n
            call shaped(q(i, j), value)
            row(i) = value*step + first + step*shift - step*step*shift  SWEEP010
         end do
         do i = 1, n
            q(i, j) = row(n + 1 - i) + shift
         end do
      end do
      end

      program commons
      double precision, allocatable :: q(:, :)
      double precision step, table(3), shift
      common /consts/ step, table, shift
      character*8 word
      call get_command_argument(1, word)
      read (word, *) n
      n = n + 40
      allocate (q(n, n))
      q = reshape([(sin(1d0*k), k = 1, n*n)], [n, n])
      table = [0.5d0, 1d0, 0.25d0]
      step = 0.5d0
      do k = 1, 4
         shift = k
         call sweep(q, n)
      end do
      print *, sum(q), q(3, 7), table(2)
      end
