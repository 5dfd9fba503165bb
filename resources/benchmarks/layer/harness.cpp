// The main program of every benchmark. It is compiled once for each build, with that build's flags.
//
// A run computes one repetition with the serial build, then one with its own, and compares the two. Only then
// does it warm up and take samples. It prints one line of JSON for each size, and stops at the first failure.
#include "interface.h"

#include "harness/common.h"
#include "harness/options.h"
#ifdef BENCH_GPU
#include "harness/gpu_device.h"
#include "harness/loop_timer.h"
#else
#include "harness/host_device.h"
#endif
#include "harness/arrays.h"
#include "harness/check.h"
#include "harness/sampler.h"
#include "harness/waiting.h"

namespace bench {
namespace {

#if defined(BENCH_GPU) || defined(BENCH_OPENMP)
constexpr bool is_parallel = true;
constexpr auto own_benchmark = parallel_benchmark;
#else
constexpr bool is_parallel = false;
constexpr auto own_benchmark = serial_benchmark;
#endif

constexpr size_t loop_samples = 3, end_to_end_samples = 3;
constexpr size_t long_copy_bytes = size_t(1)
                                   << 28; // copies of more than this are slow and steady: one will do

enum class Purpose {
    reference, // the serial run that a parallel one is checked against
    check,
    check_and_time,
    time, // of a large size, after a smaller one was checked
    profile,
};
enum class Stage { set_up, untimed, checked, sampled, loop_by_loop, end_to_end, done };

Options options;
Sampler sampler;
WaitingMeter waiting;
LoopTimer loop_timer;
Purpose purpose;
Stage stage;
Index repetitions_left;
Outcome reference;
Agreement agreement;
std::vector<double> end_to_end_seconds;
double end_to_end_start;
double sampled_from, sampled_until; // on CLOCK_MONOTONIC, so that an energy counter can be read from outside

Index enter(Stage next, Index repetitions) {
    stage = next;
    return repetitions;
}

Index start_sample() {
    if (sampler.samples().empty()) {
        waiting.start();
        sampled_from = wall_seconds();
    }
    device::start_timer();
    return enter(Stage::sampled, sampler.repetitions());
}

Index start_timing() {
    sampler.start(options);
    waiting.follow_threads();
    loop_timer.clear();
    end_to_end_seconds.clear();
    return start_sample();
}

Index start_loop_by_loop() {
    loop_timer.start_repetition();
    return enter(Stage::loop_by_loop, 1);
}

Index start_end_to_end() {
    device::wait();
    end_to_end_start = wall_seconds();
    copy_inputs();
    return enter(Stage::end_to_end, 1);
}

Index after_set_up() {
    copy_inputs();
    if (purpose == Purpose::profile)
        return enter(options.repetitions ? Stage::untimed : Stage::done, options.repetitions);
    return purpose == Purpose::time ? start_timing() : enter(Stage::checked, 1);
}

Index after_checked_repetition() {
    copy_outputs();
    Outcome outcome = take_outcome();
    if (purpose == Purpose::reference || !is_parallel)
        require_finite(outcome);
    if (purpose == Purpose::reference) {
        reference = std::move(outcome);
        return enter(Stage::done, 0);
    }
    if (is_parallel)
        agreement = compare(outcome, reference);
    reference = Outcome();
    return purpose == Purpose::check ? enter(Stage::done, 0) : start_timing();
}

Index after_end_to_end() {
    copy_outputs();
    device::wait();
    end_to_end_seconds.push_back(wall_seconds() - end_to_end_start);
    const size_t wanted = bytes_to_device + bytes_to_host > long_copy_bytes ? 1 : end_to_end_samples;
    return end_to_end_seconds.size() < wanted ? start_end_to_end() : enter(Stage::done, 0);
}

// Finish the stage whose repetitions have run, and say how many the next one has.
Index advance() {
    switch (stage) {
    case Stage::set_up: return after_set_up();
    case Stage::checked: return after_checked_repetition();
    case Stage::sampled:
        if (sampler.wants_more(device::stop_timer()))
            return start_sample();
        sampled_until = wall_seconds();
        waiting.stop();
        return device::has_own_memory ? start_loop_by_loop() : enter(Stage::done, 0);
    case Stage::loop_by_loop:
        loop_timer.end_repetition();
        return loop_timer.repetitions_done() < loop_samples ? start_loop_by_loop() : start_end_to_end();
    case Stage::end_to_end: return after_end_to_end();
    default: device::wait(); return enter(Stage::done, 0);
    }
}

void run(Purpose wanted, Index size) {
    const bool is_reference = wanted == Purpose::reference;
    purpose = wanted;
    stage = Stage::set_up;
    repetitions_left = 0;
    start_arrays(options.seed, device::has_own_memory && !is_reference);
    (is_reference ? serial_benchmark : own_benchmark)(size);
    if (stage != Stage::done)
        fail("the benchmark has no REPEAT loop, or left it early");
    end_arrays();
}

void run_checked(Purpose wanted, Index size) {
    if (is_parallel)
        run(Purpose::reference, size);
    run(wanted, size);
    agreement.size = size;
}

// At a large size the serial run would take far longer than the timing, so a smaller size stands for it.
void measure(Index size) {
    if (!options.check_size || size <= options.check_size)
        return run_checked(options.check_only ? Purpose::check : Purpose::check_and_time, size);
    if (agreement.size != options.check_size)
        run_checked(Purpose::check, options.check_size);
    run(Purpose::time, size);
}

void print_report(Index size) {
    printf("{\"format\":1,\"backend\":\"%s\",\"size\":%" PRId64 ",\"seed\":%" PRId64, device::backend, size,
           options.seed);
    device::print_identity();
    if (is_parallel)
        printf(",\"check\":{\"size\":%" PRId64 ",\"values\":%" PRId64 ",\"outliers\":%" PRId64
               ",\"worst_error\":%.3g,\"tolerance\":%g}",
               agreement.size, agreement.values, agreement.outliers, agreement.worst_error,
               agreement.tolerance);
    if (!options.check_only) {
        printf(",\"repetitions_per_sample\":%" PRId64 ",\"noise\":%.3g,\"stopped_by\":\"%s\",",
               sampler.repetitions(), sampler.noise(), sampler.stopped_by());
        printf("\"sampled_from\":%.6f,\"sampled_until\":%.6f,", sampled_from, sampled_until);
        print_list("samples_seconds", sampler.samples());
        waiting.print();
        loop_timer.print();
    }
    if (!end_to_end_seconds.empty()) {
        printf(",\"bytes_to_device\":%zu,\"bytes_to_host\":%zu,", bytes_to_device, bytes_to_host);
        print_list("end_to_end_seconds", end_to_end_seconds);
    }
    printf("}\n");
}

} // namespace

bool again() {
    if (repetitions_left == 0 && (repetitions_left = advance()) == 0)
        return false;
    --repetitions_left;
    return true;
}

void result(double value) {
    if (stage == Stage::checked)
        note_scalar(value, Element::real64);
}

void exact_result(Index value) {
    if (stage == Stage::checked)
        note_scalar(value, Element::integer64);
}

double runtime(double value) { return value; }
Index runtime_index(Index value) { return value; }

} // namespace bench

int main(int count, char **arguments) {
    using namespace bench;
    options = parse_options(count, arguments);
    device::open();
    for (const Index size : options.sizes) {
        if (options.untimed) {
            run(Purpose::profile, size);
            continue;
        }
        measure(size);
        print_report(size);
        if (fflush(stdout) != 0) // a later size may crash, and must not take this line with it
            return 1;
    }
    return 0;
}
