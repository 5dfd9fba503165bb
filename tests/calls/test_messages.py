"""What a profile holds of MPI's calls."""

import pytest


@pytest.fixture(scope="module")
def in_c(profiled):
    return profiled("mpicc -O2 messages.c", "mpirun -n 2 ./app")


def buffers(profile, message):
    names = {array.id: array.name for array in profile.arrays}
    return sorted(
        (one.direction, names.get(one.array), one.calls, one.total_bytes) for one in message.buffers
    )


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("send", [("send", "a", 10, 10 * 7 * 8)]),
        ("receive", [("receive", "b", 10, 10 * 7 * 8)]),
        ("wait", []),
        ("edge", [("receive", "b", 1, 80), ("send", "a", 1, 80)]),
        ("broadcast", [("receive", "a", 1, 800), ("send", "a", 1, 800)]),
        ("in place", [("receive", "b", 2, 3200), ("send", "b", 2, 3200)]),
        ("gather", [("receive", "b", 1, 640), ("send", "a", 2, 640)]),
        ("no type", [("receive", "b", 2, 160), ("send", "b", 2, 160)]),
        ("transpose", [("receive", "b", 2, 800), ("send", "a", 2, 800)]),
    ],
)
def test_each_call_has_its_buffers_and_their_bytes(in_c, at, label, expected):
    assert buffers(in_c, *at(in_c.messages, "messages.c", label)) == expected


def test_a_message_has_its_place_in_the_tree_and_in_the_source(in_c, at):
    (send,), (steps,) = at(in_c.messages, "messages.c", "send"), at(in_c.nests, "messages.c", "steps")
    assert (send.routine, send.kind, send.nest, send.calls) == ("MPI_Isend", "non-blocking", steps.id, 10)
    assert [(one.argument, one.name) for one in send.buffers] == [(0, "a")]


def test_a_call_whose_buffers_are_not_recorded_is_named(in_c):
    assert any("MPI_Reduce_scatter_block are not recorded" in warning for warning in in_c.warnings)


@pytest.mark.slow
@pytest.mark.parametrize("function", ["messages", "with_module", "with_header"])
def test_each_fortran_binding_is_read(profiled, function):
    profile = profiled("mpif90 -O2 -w -fallow-argument-mismatch messages.f90", "mpirun -n 2 ./app")
    found = {
        message.routine: buffers(profile, message)
        for message in profile.messages
        if message.function == function and message.kind != "start-up"
    }
    assert found == {
        "MPI_Irecv": [("receive", "b", 2, 480)],
        "MPI_Send": [("send", "a", 2, 480)],
        "MPI_Wait": [],
        "MPI_Allgather": [("receive", "b", 2, 128), ("send", "a", 2, 64)],
    }


@pytest.mark.slow
def test_waiting_is_no_part_of_the_work(profiled):
    profile = profiled("mpicc -O2 mpi_waiting.c -lm", "mpirun -n 2 ./app")
    (sweep,) = [nest for nest in profile.nests if nest.invocations == 3000]
    assert [rank.nests[sweep.id][1:] for rank in profile.ranks] == [
        (1500, 1500 * 130_000),
        (1500, 1500 * 70_000),
    ]
    assert sweep.time_share > 0.9
    assert profile.ranks[1].waiting_seconds > 0
    assert sum(rank.cpu_seconds for rank in profile.ranks) == pytest.approx(profile.cpu_seconds)
    assert sum(profile.libraries.values()) < 0.05
