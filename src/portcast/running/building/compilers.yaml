# The compilers that GCC can stand in for, and what their options mean to it.
#
# programs       The names of the drivers for C, C++ and Fortran, as extended regular expressions.
# no_code        The options with which it only preprocesses, or answers a question.
# line_tables    Flags that add line tables, and change the optimisation as little as possible.
# default_level  The level at which the compiler optimises if it is given none.
# leniency       Flags with which GCC accepts what this compiler accepts by default.
# options        A pattern for an option, and GCC's words for it. A space in a pattern stands between an option
#                and its value. `same` keeps it, and "" drops it silently. The first pattern that fits counts:
#                the family's own, and then those of `common`. Any other option is dropped, and named to the user.

common:
  -(o|I|D|U|L|l|x|u|T|z|MF|MT|MQ|Xlinker|include|imacros|isystem|iquote|idirafter|isysroot) .*: same
  -(c|S|r|w|fsyntax-only|shared|rdynamic|pthread|pie|no-pie|nostdlib|nostartfiles|MD|MMD|MP|ansi|m32|m64): same
  -[lL].*(ifcore|ifcoremt|ifcoremt_pic|ifport|ifmodintr|flang_rt\.runtime|FortranRuntime|FortranDecimal|nvf): ""
  -l(imf|svml|irc|irc_s|intlc|ipgo|irng|decimal|nvc|nvcpumath|nvhpcatm): -lm
  -l(omp|iomp5|nvomp|craymp): -lgomp
  -lc\+\+(abi)?: -lstdc++
  -lmkl_intel_(i?lp64): -lmkl_gf_\1
  /.*/lib(omp|iomp5|nvomp|craymp)\.(so|a)[.0-9]*: -lgomp
  -[IDULl].+: same
  -o.*[./].*: same
  -(isystem|iquote|Wl,|Wp,|-sysroot=).+: same
  -O([0-3sg]?|fast): same
  -O[4z]: -O2
  -g([0-3]|dwarf.*|gdb.*|line-tables-only)?: ""
  -W.*: ""
  -std=(c|gnu)(89|90|99|11|17|18|2x|\+\+(98|03|11|14|17|20|2a|2b|23)): same
  -std=(c|gnu)23: -std=\g<1>2x
  -f(PIC|pic|PIE|pie|visibility=.*|openmp|openmp-simd|openacc): same
  -f(no-)?(signed-char|unsigned-char|short-enums|wrapv|strict-aliasing|common|gnu89-inline|ms-extensions): same
  -f(no-)?(exceptions|rtti|permissive|builtin|math-errno|fast-math|pack-struct(=\d+)?): same
  -f(color-diagnostics|diagnostics-.*): ""
  -mcmodel=(small|medium|large): same
  # The program runs on this processor, so this one has all that its intrinsics need.
  -m(arch|cpu)=.*: -march=native
  -m(sse[\d.]*|ssse3|avx\w*|fma|f16c|bmi2?|popcnt|aes): same

families:
  - name: Clang
    programs: {CC: 'clang(-[0-9]+)?|amdclang|craycc', CXX: 'clang\+\+(-[0-9]+)?|amdclang\+\+|crayCC|craycxx'}
    no_code: "-E|-MM?|-###|--version|-cc1(as)?"
    line_tables: [-g, -gdwarf-4, -fno-optimize-sibling-calls, -Qunused-arguments]
    options:
      -o.+: same
      -fopenmp=.*: -fopenmp
      -Xclang .*: ""
      -(target|mllvm|include-pch|Xoffload-linker) .*: ""
      --driver-mode=.*: ""

  - name: Flang
    programs: {FC: 'flang(-new)?(-[0-9]+)?|amdflang'}
    no_code: "-E|-###|--version|-fc1"
    line_tables: [-g, -Qunused-arguments]
    leniency:
      FC: &fortran
        [-std=legacy, -ffree-line-length-none, -fno-range-check, -fallow-invalid-boz, -fcray-pointer, -fdec]
    options:
      -(module-dir|J) (.*): -J\2
      -(module-dir|J)(.+): -J\2
      -f(default-(real|double|integer)-8|free-form|fixed-form|implicit-none|convert=.*|stack-arrays): same
      -f(no-)?(backslash|underscoring|automatic|realloc-lhs): same
      -ffixed-line-length[=-](\w+): -ffixed-line-length-\1
      -o.+: same
      -fd-lines-as-(code|comments): same
      -(no)?cpp: same
      -fopenmp=.*: -fopenmp
      -(target|mllvm|mmlir|Xflang|Xoffload-linker) .*: ""

  - name: Intel
    programs: {CC: icx|icx-cc|icc, CXX: icpx|icpc, FC: ifx|ifort}
    no_code: "-E|-EP|-P|-preprocess[-_]only|-MM?|-###|-dryrun|--version"
    line_tables: [-g, -gdwarf-4, -fno-optimize-sibling-calls]
    default_level: -O2
    leniency: {FC: *fortran}
    options:
      # Intel's `double precision` keeps its 8 bytes, where gfortran would double it too.
      -(r8|autodouble|real-size=64): &r8 -fdefault-real-8 -fdefault-double-8
      -real[-_]size 64: *r8
      -r16: -fdefault-real-16 -fdefault-double-8
      -real[-_]size 128: -fdefault-real-16 -fdefault-double-8
      -double[-_]size 128: -freal-8-real-16
      -(i8|integer-size=64): -fdefault-integer-8
      -integer[-_]size 64: -fdefault-integer-8
      -(real|integer)[-_]size 32: ""
      -double[-_]size 64: ""
      -(i4|r4): ""
      -(fpp|cpp): -cpp
      -nofpp: -nocpp
      -syntax(-only)?: -fsyntax-only
      -(list|logo): ""
      -module (.*): -J\1
      -convert (big|little)_endian: -fconvert=\1-endian
      -convert native: ""
      -(free|FR|nofixed): -ffree-form
      -(fixed|FI|nofree): -ffixed-form
      -extend[-_]source (72|80|132): -ffixed-line-length-\1
      -extend[-_]source: -ffixed-line-length-132
      -(72|80|132): -ffixed-line-length-\1
      -(d-lines|d_lines|DD): -fd-lines-as-code
      -(save|noauto|noautomatic): -fno-automatic
      -(auto|automatic|recursive|nosave): -frecursive
      -zero: -finit-local-zero
      -init[=](.*,)?zero(,.*)?: -finit-local-zero
      -(u|implicitnone): -fimplicit-none
      -assume (.*,)?nounderscore(,.*)?: -fno-underscoring
      -assume (.*,)?bscc(,.*)?: -fbackslash
      -assume (.*,)?norealloc_lhs(,.*)?: -fno-realloc-lhs
      -nostandard-realloc-lhs: -fno-realloc-lhs
      -assume byterecl: ""
      -nofor[-_]main: ""
      -cxxlib: -lstdc++
      -(q|fi)?openmp: -fopenmp
      -(q|fi)openmp-simd: -fopenmp-simd
      -(q|fi)?openmp-stubs: -lgomp
      -q?mkl(=.*)?: -lmkl_rt
      -(x|ax)(Host|HOST|host|[A-Z][A-Z0-9._,-]+): -march=native
      -fast: -O3 -march=native
      -(warn|diag-disable|diag-enable|diag-error|debug|stand|check|fp-model|align) [a-z0-9].*(?<!\.[fF]90)(?<!\.[fFoc]): ""

  - name: NVIDIA
    programs: {CC: nvc|pgcc, CXX: 'nvc\+\+|pgc\+\+', FC: 'nvfortran|pgfortran|pgf9[05]|pgf77'}
    no_code: "-E|-F|-P|-MM?|-dryrun|--version"
    line_tables: [-gopt]
    default_level: -O1
    leniency: {FC: *fortran}
    options:
      -M?r8: *r8
      -M?i8: -fdefault-integer-8
      -(i4|r4): ""
      -(Mpreprocess|cpp): -cpp
      -module (.*): -J\1
      -M?byteswapio: -fconvert=swap
      -Mfree(form)?: -ffree-form
      -M(fixed|nofree(form)?): -ffixed-form
      -Mextend: -ffixed-line-length-132
      -Mdlines: -fd-lines-as-code
      -Msave: -fno-automatic
      -Mrecursive: -frecursive
      -Mdclchk: -fimplicit-none
      # NVIDIA's flag has the opposite sense of gfortran's.
      -Mbackslash: -fno-backslash
      -Mnobackslash: -fbackslash
      -Msecond_underscore: -fsecond-underscore
      -Mallocatable=95: -fno-realloc-lhs
      -Muchar: -funsigned-char
      -Mnomain: ""
      -fortranlibs: ""
      -c\+\+libs: -lstdc++
      -c(89|99|11|17): -std=gnu\1
      --c\+\+(03|11|14|17|20|23): -std=gnu++\1
      -mp(=.*)?: -fopenmp
      -acc(=.*)?: -fopenacc
      -fast: -O2 -march=native
      -tp .*: -march=native
      -tp=.*: -march=native
      -R(.+): -Wl,-rpath,\1

  - name: Cray
    programs: {FC: 'crayftn|ftn_driver\.exe'}
    no_code: "-E|-eP|--version"
    line_tables: [-G2]
    default_level: -O2
    leniency: {FC: *fortran}
    options:
      -s real64: *r8
      -sreal64: *r8
      -s integer64: -fdefault-integer-8
      -sinteger64: -fdefault-integer-8
      -s default64: &default64 -fdefault-real-8 -fdefault-double-8 -fdefault-integer-8
      -sdefault64: *default64
      -e \w*[ZT]\w*: -cpp
      -e\w*[ZT]\w*: -cpp
      -e \w*v\w*: -fno-automatic
      -e\w*v\w*: -fno-automatic
      -e \w*0\w*: -finit-local-zero
      -e\w*0\w*: -finit-local-zero
      -J (.*): -J\1
      -J.+: same
      -p (.*): -I\1
      -f (free|fixed): -f\1-form
      -f(free|fixed): -f\1-form
      -N (\d+): -ffixed-line-length-\1
      -N(\d+): -ffixed-line-length-\1
      -h byteswapio: -fconvert=swap
      -hbyteswapio: -fconvert=swap
      -h omp: -fopenmp
      -homp: -fopenmp
      -h acc: -fopenacc
      -hacc: -fopenacc
      -h (pic|PIC): -fPIC
      -h(pic|PIC): -fPIC
      -O ([0-3]): -O\1
      -M .*: ""
      -l(f|fi|u|modules|craymath|csup|pgas-shmem|tcmalloc_minimal): ""
