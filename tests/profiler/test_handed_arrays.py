"""An array that a loop hands to a subroutine is among its sections, however gfortran passes it."""

PROGRAM = """
module cells
    type pair
        real(8) :: v, w
    end type
end module
subroutine look(t, row, i, weights)
    use cells
    type(pair) :: row(0:35)
    real(8) :: t, weights(0:35)
    t = row(i + 13)%v - weights(i)
end
subroutine fill(row, weights)
    use cells
    type(pair) :: row(0:35)
    real(8) :: t, weights(0:35)
    do i = 0, 12 ! the loop
        call look(t, row, i, weights)
        row(i)%v = t
    end do
end
program app
    use cells
    type(pair), allocatable :: row(:)
    real(8), allocatable :: weights(:)
    allocate (row(0:35), source=pair(1, 2))
    allocate (weights(0:35), source=3d0)
    call fill(row, weights)
    print *, sum(row%v)
end
"""


def test_an_array_of_a_derived_type_is_read_by_the_callee_that_gets_it(profile_of, marked, needs):
    needs("gfortran")
    profile = profile_of({"app.f90": PROGRAM}, "gfortran -O2 app.f90 -o app")
    sections = marked(profile.loops, PROGRAM, "! the loop").sections
    assert {(one.name, bool(one.bounds)) for one in sections if one.read} == {
        ("row", False),
        ("weights", False),
    }
