C     Right answer: in fixed form too. The second nest ends at a label,
C     so it cannot lose its outer loop to a DO CONCURRENT.
      PROGRAM CARDS
      PARAMETER (N = 400)
      DOUBLE PRECISION U(N, N), V(N, N), TEMPORARY, TOTAL
      SAVE U, V
      U = 1
      TOTAL = 0
      DO ISTEP = 1, 12 + IARGC()
        DO J = 1, N
          DO 10 I = 1, N
            TEMPORARY = ATAN(U(I, J) + I * J)
            V(I, J) = TEMPORARY
            TOTAL = TOTAL + TEMPORARY * TEMPORARY
   10     CONTINUE
        END DO
        DO 20 J = 1, N
          DO 20 I = 1, N
            U(I, J) = TANH(V(I, J))
   20   CONTINUE
      END DO
      PRINT *, TOTAL, SUM(U)
      END
