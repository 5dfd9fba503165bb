! A running sum that is also held above a floor is no prefix sum, though this input never meets the floor.
module totals
    real(8) :: total = 0.25d0
    real(8), pointer :: floors(:)
end module
subroutine add_up(n)
    use totals
    do i = 1, n ! want: serial
        total = total + floors(2) + 3
        if (floors(i) > total) total = floors(i)
    end do
end
program app
    use totals
    allocate (floors(40), source=1d0)
    call add_up(command_argument_count() + 30)
    print *, total
end
