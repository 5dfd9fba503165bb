! Both arms of an #if have their half of a construct. The whole parallel region is taken out.
program two_arms
  implicit none
  real(8), allocatable :: u(:)
  real(8) :: shift
  integer :: i, step
  allocate (u(200000))
  u(:) = 0
  do step = 1, 60
#ifdef OTHER
!$omp parallel private(i)
#else
!$omp parallel
#endif
!$omp single
#ifdef OTHER
    shift = 2
!$omp end single
#else
    shift = 1d0 / step
!$omp end single
#endif
!$omp do
    do i = 1, size(u)
      u(i) = exp(-u(i)) + log(1 + u(i) + shift)
    end do
!$omp end parallel
  end do
  print *, u(7)
end program
