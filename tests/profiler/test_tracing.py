"""What tracing must still see once it samples, skips and summarises, and what it says of results."""

import pytest

from portcast.profiler.passes import built

# Each program starts by using up the work that is traced in full.
PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#define CASE __attribute__((noipa))
CASE void warm_up(void) {
    static int cells[1 << 16];
    for (int i = 0; i < 4000000; i++) cells[i * 7 % 65536] += i;
}
CASE void keep(const void *data) { printf("%d\\n", *(const char *)data); }
"""

LATE = """
enum { N = 60000, STEPS = 400 };
int lag_in_memory;
CASE void by_scalar(float *x, int lag, int n) {
    for (int i = 1; i < n; i++) x[i] = x[i - lag] * 0.5f + 1; // serial: one invocation has another lag
}
CASE void by_global(float *x, int n) {
    for (int i = 1; i < n; i++) x[i] = x[i - lag_in_memory] * 0.5f + 1; // serial: the lag is in memory
}
CASE void by_pointer(float *to, const float *from, int n) {
    for (int i = 0; i < n; i++) to[i] = from[i] * 0.5f + 1; // serial: two pointers come to overlap
}
CASE void by_bound(float *x, int gap, int n) {
    for (int i = 0; i < n; i++) x[i + gap] = x[i] * 0.5f + 1; // serial: the bound passes the gap
}
CASE void by_index(float *x, const int *from, int n) {
    for (int i = 0; i < n; i++) x[i] = x[from[i]] * 0.5f + 1; // serial: the index array is changed
}
CASE void by_branch(float *x, const float *level, int n) {
    for (int i = 1; i < n; i++) x[i] = level[i] > 1 ? x[i - 1] * 0.5f : 1; // serial: a branch starts to run
}
CASE void by_data(float *x, const float *shift, int n) {
    for (int i = 1; i < n; i++) x[i] = x[i - (int)shift[i]] * 0.5f + 1; // serial: only sampling can tell
}
CASE void steady(float *x, const int *to, int n) {
    for (int i = 0; i < n; i++) x[to[i]] = x[to[i]] * 0.5f + 1; // parallel: nothing changes
}
int main(void) {
    float *x = calloc(2 * N, 4), *y = calloc(N, 4), *level = calloc(N, 4), *shift = calloc(N, 4);
    int *from = malloc(4 * N), *to = malloc(4 * N);
    for (int i = 0; i < N; i++) from[i] = to[i] = i;
    warm_up();
    for (int step = 0; step < STEPS; step++) {
        int once = step == 377;
        lag_in_memory = once;
        if (step == STEPS - 1) from[9] = 8;
        level[9] = step >= STEPS - 2 ? 2 : 0, shift[9] = step / (0.8f * STEPS);
        by_scalar(x, once, N), by_global(x, N), by_pointer(x + 1, once ? x : y, N);
        by_bound(x, N - 10, once ? N : N - 20), by_index(x, from, N), by_branch(x, level, N);
        by_data(x, shift, N), steady(x, to, N);
    }
}
"""

LONG = """
enum { ROWS = 1500, WIDTH = 2000 };
CASE void triangle(float *out, const float *in, int n) {
    for (int i = 0; i < ROWS; i++) // parallel: stores that no proof covers
        for (int j = 0; j <= i; j++) out[i * n + j] = out[j * n + i + ROWS * n] = in[j * n + i];
}
CASE void overlap(float *out, int n) {
    for (int i = 0; i < ROWS; i++) // serial: the last row reaches one element into the row before
        for (int j = 0, start = i * n - (i == ROWS - 1); j < n; j++)
            out[start + j] = out[start + j] * 0.5f + 1;
}
CASE void downwards(float *out, const float *in, int n) {
    for (int i = 0; i < ROWS; i++) // serial: a column of the first rows is read at the very end
        for (int j = n / 2 - 1, k = i == ROWS - 1 ? 0 : ROWS * n; j >= 0; j--)
            out[i * n + j] = in[k + j * n + 5];
}
CASE void poke(float *cell) { *cell = 3; }
CASE void late_write(float *out, float *in, const int *to, int n) {
    for (int i = 0; i < ROWS * n; i++) { // unknown|serial: what was read midway is overwritten
        out[to[i % n] + i / n * n] = in[i];
        if (i == ROWS * n - 1) poke(&in[i - 9]);
    }
}
CASE void late_in_place(float *x, const int *to, int n) {
    for (int i = 0; i < ROWS * n; i++) // parallel: it stores only near its end
        if (x[to[i % n] + i / n * n] + i > ROWS * n - 99) x[to[i % n] + i / n * n] = i;
}
CASE void shifted(float *scratch, float *out, int n) {
    for (int i = 0; i < ROWS; i++) { // serial: the last iteration reads ahead of its own stores
        for (int j = 0, ahead = i == ROWS - 1 ? 1 : 0; j < n - 1; j++)
            scratch[j + 1 - ahead] = i, out[i * n + j] = scratch[j + 1];
    }
}
CASE void columns(float *sums, const float *in, int n) {
    for (int i = 0; i < ROWS; i++) // reduction: into a row
        for (int j = 0; j < n; j++) sums[j] += in[i * n + j];
}
CASE void repeat(float *x, const float *in, int n) {
    for (int pass = 0; pass < 300; pass++) // unknown: repeats the same work
        for (int j = 0; j < n; j++) x[j] += in[j];
}
int main(void) {
    float *a = calloc(2 * ROWS * WIDTH, 4), *b = calloc(ROWS * WIDTH, 4), *row = calloc(WIDTH, 4);
    int *to = malloc(4 * WIDTH);
    for (int j = 0; j < WIDTH; j++) to[j] = WIDTH - 1 - j;
    warm_up();
    triangle(a, b, WIDTH), overlap(a, WIDTH), downwards(a, a, WIDTH), late_write(a, b, to, WIDTH);
    late_in_place(b, to, WIDTH), shifted(row, a, WIDTH), columns(row, a, WIDTH), repeat(a, b, 200000);
}
"""

RESULTS = """
enum { N = 300, M = 12 };
double out[N], small_result[M], dead[M], whole[M], part[2 * M], reused[M];
int bin[N], depth[M], seen[M];
CASE double use(const double *w, int m) { return w[0] + w[m - 1]; }
CASE void results(int n, double *heap, double *unread) {
    for (int i = 0; i < n; i++) { // parallel: private
        for (int j = 0; j <= i % M; j++) dead[j] = i + j;
        out[i] = use(dead, 1 + i % M);
    }
    for (int i = 0; i < n; i++) { // parallel: last_value
        for (int j = 0; j < M; j++) whole[j] = i + j;
        out[i] += use(whole, M);
    }
    for (int i = 0; i < n; i++) { // parallel: first_private last_value
        for (int j = 0; j < M; j++) part[j] = i + j;
        out[i] += use(part, M);
    }
    for (int i = 0; i < n; i++) { // parallel: first_private last_value
        whole[1] = out[i];
        unread[i] = whole[1] + 1;
    }
    for (int i = 0; i < n; i++) { // serial: a library reads it afterwards
        for (int j = 0; j <= (n - i) % M; j++) heap[j] = i + j;
        out[i] += use(heap, 1);
    }
    for (int i = 0; i < n; i++) { // serial: another element is read afterwards
        for (int j = 0; j <= (n - i) % M; j++) small_result[j] = i + j;
        out[i] += use(small_result, 1);
    }
    for (int i = 0; i < n; i++) { // parallel: private
        for (int j = 0; j <= i % M; j++) reused[j] = i + j;
        out[i] += use(reused, 1 + i % M);
    }
    for (int i = 0; i < n; i++) { // parallel: private
        for (int j = 0; j <= i % 5; j++) reused[j] = i - j;
        unread[i] = use(reused, 1 + i % 5);
    }
}
CASE void set(int *cell, int value) { *cell = value; }
CASE void agreeing(int n, int level) {
    for (int i = 0; i < n; i++) depth[bin[i]] = level + bin[i]; // reduction: atomic
    for (int i = 0; i < n; i++) depth[bin[i]] = level + (i == n - 1); // serial: the last writer differs
    for (int i = 0; i < n; i++) { // serial: a writer agrees, and then changes its mind
        set(&depth[bin[i]], level);
        if (i >= n - M) set(&depth[bin[i]], i);
    }
    for (int i = 0; i < n; i++) { // serial: the first writer looks at the old value
        if (i < M) out[i] += seen[bin[i]];
        seen[bin[i]] = level;
    }
}
int main(void) {
    double *heap = calloc(M, 8), *unread = malloc(8 * N);
    for (int i = 0; i < N; i++) bin[i] = i % M;
    results(N, heap, unread), agreeing(N, 7);
    fwrite(heap, 8, M, fopen("/dev/null", "w"));
    keep(out), keep(&whole[3]), keep(&part[M]), keep(&small_result[M - 1]), keep(depth);
}
"""

CLAUSES = ("private", "first_private", "last_value", "atomic")


SHORTCUTS = """
enum { N = 400000, WIDE = 80 };
CASE void put(double *to, double value) { *to = value; }
CASE double get(const double *from) { return *from; }
CASE double with_scratch(double x) {
    double scratch[4];
    for (int k = 0; k < 4; k++) put(&scratch[k], x + k);
    return get(&scratch[1]) * get(&scratch[3]);
}
CASE void own_frames(double *out) {
    for (int i = 0; i < N; i++) out[i] = with_scratch(i); // parallel: each call has its own scratch space
}
CASE double hand_on(double *shared, int i) {
    double own = 0, *place = i < N - 2 ? &own : shared, before = get(place);
    put(place, i);
    return before;
}
CASE void leaves_frames(double *out) {
    double shared = 0;
    for (int i = 0; i < N; i++) out[i] = hand_on(&shared, i); // serial: the last two use the caller's frame
}
CASE double chained(int n) {
    double row[8];
    for (int k = 0; k < 8; k++) put(&row[k], k);
    for (int k = 1; k < 8; k++) put(&row[k], get(&row[k - (n > N / 2)]) / 2); // serial: within its own frame
    return get(&row[7]);
}
CASE void around_a_chain(double *out) {
    for (int i = 0; i < N; i++) out[i] = chained(i); // parallel: the chain stays within one call
}
CASE void moves_on(double *out, double *in, double *other) {
    for (int i = 0; i < N; i++) // serial: a store comes to an array whose loads were skipped
        put(i < N - 9 ? &out[i] : &in[i + 1], get(&in[i]) + other[i]);
}
#define TEN(F, k) F(k) F(k + 1) F(k + 2) F(k + 3) F(k + 4) F(k + 5) F(k + 6) F(k + 7) F(k + 8) F(k + 9)
#define ALL(F) TEN(F, 0) TEN(F, 10) TEN(F, 20) TEN(F, 30) TEN(F, 40) TEN(F, 50) TEN(F, 60) TEN(F, 70)
#define FILL(k) row[k] = i + k;
CASE void wide(double *x, long step) {
    for (long i = 0; i < N / WIDE; i++) { double *row = x + i * step; ALL(FILL) } // parallel: rows that abut
}
CASE void wider(double *x, long step) {
    for (long i = 0; i < N / WIDE; i++) { // serial: the last store of a long block meets the next row
        double *row = x + i * step;
        ALL(FILL) row[WIDE] = row[0] + get(&row[WIDE + 1]);
    }
}
CASE void short_rows(float (*x)[16], const int *from) {
    for (int i = 0; i < N / 2; i++) // serial: a short inner loop reads another row
        for (int j = 0; j < 16; j++) x[i][j] = x[from[i]][j] / 2 + 1;
}
int main(void) {
    double *x = calloc(N + WIDE, 8), *y = calloc(N + 1, 8), *z = calloc(N, 8);
    int *from = malloc(4 * N);
    for (int i = 0; i < N; i++) from[i] = i - (i == N / 2 - 1);
    warm_up();
    own_frames(x), leaves_frames(x), around_a_chain(x), moves_on(x, y, z), wide(x, WIDE), wider(x, WIDE);
    short_rows(calloc(N / 2, 64), from);
    keep(x), keep(y);
}
"""


@pytest.fixture(scope="module")
def profiled(tmp_path_factory):
    """Each of the programs above, with its marked loops: the verdicts allowed, the words, and the loop."""
    known = {}

    def profile(body):
        if body not in known:
            folder, text = tmp_path_factory.mktemp("tracing"), PRELUDE + body
            (folder / "app.c").write_text(text)
            with built("gcc -O2 app.c -o app", folder) as profiler:
                found = profiler.profile(["./app"], every_loop=True)
            marks = [
                (*line.split("// ")[1].split(": "), next(loop for loop in found.loops if loop.line == number))
                for number, line in enumerate(text.splitlines(), 1)
                if "// " in line
            ]
            known[body] = found, marks
        return known[body]

    return profile


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    "body", [LATE, LONG, RESULTS, SHORTCUTS], ids=["late", "long", "results", "shortcuts"]
)
def test_each_loop_gets_the_verdict_written_beside_it(profiled, body):
    _, marks = profiled(body)
    assert len(marks) >= 8
    assert not [(why, loop.evidence) for wanted, why, loop in marks if loop.verdict not in wanted.split("|")]


def test_a_sampled_verdict_says_so_and_costs_few_invocations(profiled):
    (steady,) = [loop for _, why, loop in profiled(LATE)[1] if why == "nothing changes"]
    assert steady.sampled.invocations == 400
    assert 8 <= steady.sampled.traced <= 40


@pytest.mark.slow
def test_a_loop_that_is_given_up_says_why(profiled):
    (repeat,) = [loop for _, why, loop in profiled(LONG)[1] if why.startswith("repeats")]
    assert "repeats the same work" in repeat.evidence


def test_footprints_survive_summaries_and_skipped_loads(profiled):
    (columns,) = [loop for _, why, loop in profiled(LONG)[1] if why == "into a row"]
    assert (columns.bytes_in, columns.bytes_out) == (4 * 1501 * 2000, 4 * 2000)


def test_scratch_space_gets_the_clauses_that_its_readers_need(profiled):
    for verdict, clauses, loop in profiled(RESULTS)[1]:
        if verdict != "serial":
            found = [role for role in CLAUSES if any(one.is_array for one in getattr(loop.clauses, role))]
            assert found == clauses.split(), loop.evidence


def test_an_array_that_nothing_reads_need_not_be_copied_out(profiled):
    profile, _ = profiled(RESULTS)
    names = {array.id: array.name for array in profile.arrays}
    live = {
        names[use.array]: use.live_after for nest in profile.nests for use in nest.arrays if use.bytes_out
    }
    assert (live["unread"], live["out"], live["heap"]) == (False, True, True)


def test_the_arrays_of_one_helper_are_told_apart_and_named_by_their_owners(profile_of, programs):
    profile = profile_of({"app.c": (programs.parent / "cases/one_allocator.c").read_text()})
    assert sorted(array.name for array in profile.arrays) == ["a", "best", "mark", "out", "tmp"]
    assert not any("`block`" in loop.evidence for loop in profile.loops)


@pytest.mark.slow
def test_a_large_byte_array_keeps_the_memory_bound_and_its_history(profile_of, marked):
    program = """#include <stdlib.h>
    __attribute__((noipa)) void brighten(unsigned char *image, long rows, long width, long last) {
        for (long i = 0; i < rows; i++) // rows
            for (long j = 0, row = i == rows - 1 ? last : i; j < width; j++)
                image[row * width + j] = image[row * width + j] / 2 + 7;
    }
    int main(void) {
        unsigned char *image = calloc(5000, 8000);
        brighten(image, 5000, 8000, 4999);
        brighten(image, 5000, 8000, 3);
    }"""
    profile = profile_of({"app.c": program})
    line = marked(profile.loops, program, "// rows").line
    assert [nest.verdict for nest in profile.nests if nest.line == line] == ["parallel", "serial"]
    assert profile.cost["instrumented_peak_bytes"] < 4 * profile.cost["native_peak_bytes"] + (200 << 20)


@pytest.mark.slow
def test_a_signal_handler_may_interrupt_the_runtime(tmp_path, marked):
    handlers = "".join(
        f"CASE void note{k}(void) {{ for (int i = 0; i < 9; i++) seen[i]++; }}\n" for k in range(40)
    )
    program = f"""#include <signal.h>
    #include <sys/time.h>
    {PRELUDE}
    volatile int seen[9], ticks;
    {handlers}
    void (*notes[])(void) = {{{", ".join(f"note{k}" for k in range(40))}}};
    void on_alarm(int number) {{ notes[ticks++ % 40](); }}
    int main(void) {{
        signal(SIGALRM, on_alarm);
        setitimer(ITIMER_REAL, &(struct itimerval){{{{0, 200}}, {{0, 200}}}}, 0);
        for (int i = 0; i < 20000; i++) {{ // blocks
            void *volatile block = malloc(100000 + i);
            free(block);
        }}
        warm_up();
    }}"""
    (tmp_path / "app.c").write_text(program)
    with built("gcc -O2 app.c -o app", tmp_path) as profiler:
        profile = profiler.profile(["./app"], every_loop=True, timeout_seconds=10)
    assert marked(profile.loops, program, "// blocks").iterations == 20000
