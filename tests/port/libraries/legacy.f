C     FFTW's legacy interface, whose plans hold their arrays.
      PROGRAM LEGACY
      INTEGER N, M, I, J, K
      PARAMETER (N = 384, M = 250)
      DOUBLE PRECISION U(N, M)
      DOUBLE COMPLEX H(N / 2 + 1, M)
      INTEGER*8 THERE, BACK
      SAVE U, H
      CALL DFFTW_PLAN_DFT_R2C_2D(THERE, N, M, U, H, 64)
      CALL DFFTW_PLAN_DFT_C2R_2D(BACK, N, M, H, U, 64)
      DO J = 1, M
        DO I = 1, N
          U(I, J) = MOD(I * I + J, 17)
        END DO
      END DO
      DO K = 1, 40
        CALL DFFTW_EXECUTE(THERE)
        DO J = 1, M
          DO I = 1, N / 2 + 1
            H(I, J) = H(I, J) / (N * M * (1 + 1D-4 * I))
          END DO
        END DO
        IF (COMMAND_ARGUMENT_COUNT() .GT. 0) H(2, 1) = 0
        CALL DFFTW_EXECUTE(BACK)
      END DO
      PRINT '(2ES20.11)', U(1, 1), U(17, 5)
      END
