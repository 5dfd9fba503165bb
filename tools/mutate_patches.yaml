# The arguments with which each example is profiled, and the runs on which its patches are checked.
profiled:
  argon: 9 10
  flood: 400 50
  stars: 3000 4
  aquifer: "56"
  waves: 700 200
checked:
  waves: [./waves 200 100]
  aquifer: [./aquifer 16]
  flood: [./flood 60 50]
  stars: [build/stars 300 4]
  argon: [./argon 7 5] # at this size, atoms cross between cells
# Why a mutant changes no meaning, for any input. The reasons are model-labelled, from the examples' source. Each
# pattern is searched in `EXAMPLE MODEL KIND FILE:LINE | PART | DIRECTIVE`, as the script prints it. A line is
# one of the original, and an array is matched by the stem of its name, which a patch's aliases keep.
harmless:
  Collapsing only changes how many threads there are:
    - '\| collapse\('
  A reduction implies the copy of its variable:
    - 'clause \S+ \| (map\(tofrom: |copy\()(sum|fastest|volume, kinetic, potential|potential, virial)\) '
  It only makes a missing array an error:
    - '\| default\(present\) \|'
  Fortran's arrays and C's structs are mapped both ways without a clause:
    - 'flood openmp clause \S+ \| map\([^|]*\| target teams'
    - 'flood openacc clause state.f90:\d+ \| copy\(h, hv\)'
    - 'clause ground.c:\d+ \| (map\(to: |copyin\()ground\) '
  Without the region each kernel makes its own copies, and the updates do nothing:
    - 'flood openmp clause \S+ \| [^|]*\| target data'
  The host does not use the array again:
    - '(waves|argon) \w+ section \S+ \| [^|]*\| (target )?exit data'
    - 'aquifer \w+ (section|clause) \S+ \| (?![^|]*\bx\[)[^|]*\| (target )?exit data'
  The array is on the device already, since a step comes before any energy:
    - 'section stars.cpp:43 \| [^|]*\| (target )?enter data'
  The matrix has room for seven entries a row, and the rows at its edges have fewer:
    - 'aquifer openmp section \S+ \| (column|value)\[' # OpenACC's `exit data` must find all of its section
  The host has fetched what the kernels wrote before the region ends:
    - 'argon \w+ tofrom cells.cpp:11 '
  After the sort, the last element of `first` is always the number of atoms:
    - 'section main.cpp:\d+ \| \S*first[^|]*\| (target )?update'
