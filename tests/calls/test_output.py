"""Time in HDF5 and NetCDF is output."""

import pytest

from portcast.advice.planning.unseen import is_system, is_unseen
from portcast.profiler.profile import Spent
from portcast.profiler.profile.output_libraries import OUTPUT_CALL


@pytest.mark.parametrize(
    ("library", "call", "is_output"),
    [
        ("libhdf5_serial.so.103.3.1", "", True),
        ("libhdf5_openmpihl_fortran.so.100", "", True),
        ("libhdf5-5a2b1c9e.so.310.2.0", "", True),
        ("libnetcdff.so.7", "", True),
        ("libnetcdf_c++4.so.1", "", True),
        ("libpnetcdf.so.0", "", True),
        ("libz.so.1", "nf90_put_var_2d_eightbytereal", True),
        ("app (code without source)", "H5Dwrite", True),
        ("libz.so.1", "compress2", False),
        ("libsolver.so.3", "nc_solve", False),
    ],
)
def test_output_is_known_by_its_library_or_its_call(library, call, is_output):
    part = Spent(nest=None, function="main", library=library, call=call, time_share=0.8)
    assert (is_system(part), is_unseen(part)) == (is_output, not is_output)


def test_each_interface_is_known_by_its_names():
    ours = "H5Fclose H5LTmake_dataset h5dwrite_rkind_8_rank_2 h5fclose_f nc_put_vara_double nf_close"
    assert all(map(OUTPUT_CALL.fullmatch, ours.split()))
    assert not any(map(OUTPUT_CALL.fullmatch, ["h5", "nf_solve", "ncount", "sync_halo"]))


@pytest.mark.slow
def test_compressed_output_is_judged(profiled, advise, at):
    profile = profiled("gfortran -O2 -I/usr/include output.f90 -lnetcdff", "./app")
    share = sum(share for library, share in profile.libraries.items() if "hdf5" in library)
    assert share * profile.cpu_seconds > 0.5 * profile.cost["native_seconds"]
    (loop,) = at(profile.loops, "output.f90", "steps")
    assert loop.verdict == "serial" and "input or output" in loop.evidence
    advice = advise(profile)
    assert (advice.recommendation, advice.best.cannot_judge) == ("do not port", None)
