"""HDF5 and NetCDF, whose time is input and output wherever it is spent."""

import re

# Their files, in all languages. Distributions add to the names, as in `libhdf5_serial_hl_cpp.so.100`.
OUTPUT_FILE = re.compile(r"lib(hdf5|p?netcdf)[\w+-]*\.so[.\d]*")
OUTPUT_CALL = re.compile(
    r"H5([A-Z]{1,2}_?)?[a-z]\w*|h5([a-z]\w*_f|[ad](read|write)_\w+|(lt|tb)(make|read|write|set|get)_\w+)"
    r"|(nc|nf|nf90)(mpi)?_b?i?(put|get|def|inq|open|create|close|enddef|redef|sync|set|copy|rename|wait|strerror)\w*"
    r"|(H5|netCDF)::.*"
)
