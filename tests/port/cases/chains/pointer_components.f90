! Right answer: the nest over the patches of a mesh is ported, with its callee. Their pointer components are
! attached once, around the steps.
module patch_data
  implicit none
  type patch_type
    real(8), pointer :: old(:) => null(), new(:) => null()
    real(8) :: rate
  end type
  type mesh_type
    integer :: nx, ny
    type(patch_type), allocatable :: patches(:, :)
  end type
  type(mesh_type) :: mesh
contains
  subroutine relax(patch)
    type(patch_type) :: patch
    integer :: k
    do k = lbound(patch%new, 1), ubound(patch%new, 1)
      patch%new(k) = sin(patch%old(k)*patch%rate) + 0.5d0*patch%new(k)
    end do
  end subroutine
end module

program patches
  use patch_data
  implicit none
  integer :: i, j, step
  mesh%nx = 20/(1 + 4*command_argument_count())
  mesh%ny = mesh%nx + 1
  allocate (mesh%patches(mesh%nx, 0:mesh%ny))
  do j = 0, mesh%ny
    do i = 1, mesh%nx
      allocate (mesh%patches(i, j)%old(-1:98), mesh%patches(i, j)%new(-1:98))
      mesh%patches(i, j)%old = i + 0.1d0*j
      mesh%patches(i, j)%new = 0
      mesh%patches(i, j)%rate = 1d0/i
    end do
  end do
  do step = 1, 2000
    do j = 0, mesh%ny
      do i = 1, mesh%nx
        call relax(mesh%patches(i, j))
      end do
    end do
    if (mesh%nx < 10 .and. mod(step, 900) == 0) then
      mesh%patches(2, 1)%old(3) = mesh%patches(1, 2)%new(0)
    end if
  end do
  print '(2es16.8)', mesh%patches(2, 1)%new(3), sum(mesh%patches(mesh%nx, 0)%new)
end program
