// $PORTCAST_RECORD or $PORTCAST_REPLAY names a folder, with a tape for each process that reads something.
// With $PORTCAST_SLOWER, replayed clocks say that everything took far longer. A replay leaves its count of
// readings beside each tape.
#include "tape.h"
#include "rank.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LENGTH = 1 << 20, MOST_RANGES = 256, MOST_TAPES = 10000, SLOWER = 137 };
static const double LONGEST_PAUSE_NANOSECONDS = 2e11;

typedef struct {
    int64_t counts[TRACKS], values[TRACKS][LENGTH]; // the file is sparse
} Tape;

static Tape *tape;
static int64_t *counts;
static bool is_opened, is_recording, is_slower;
static struct {
    int64_t offset, pauses;
} tracks[TRACKS];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; // a signal handler may read a clock

static struct {
    uintptr_t start, end;
} ranges[MOST_RANGES];
static int range_count;

static bool is_in_view(const char *path) {
    const char *scratch = getenv("PORTCAST_SCRATCH");
    return scratch && !strncmp(path, scratch, strlen(scratch)) &&
           !strncmp(path + strlen(scratch), "/view/", 6);
}

static int add_ranges(struct dl_phdr_info *object, size_t size __attribute__((unused)),
                      void *unused __attribute__((unused))) {
    const char *name = object->dlpi_name;
    if (*name == '/' ? !is_in_view(name) && !strstr(name, "/libgfortran") && !strstr(name, "/libstdc++")
                     : strstr(name, "vdso") != NULL)
        return 0;
    for (int i = 0; i < object->dlpi_phnum && range_count < MOST_RANGES; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            ranges[range_count].start = object->dlpi_addr + part->p_vaddr;
            ranges[range_count++].end = object->dlpi_addr + part->p_vaddr + part->p_memsz;
        }
    }
    return 0;
}

static void forget_parents_tape(void) {
    is_opened = false, tape = NULL;
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    memset(tracks, 0, sizeof tracks);
}

// Of the other programs, only `date` is taped, which run scripts print.
__attribute__((constructor)) static void start(void) {
    const int program_errno = errno;
    char program[4096] = "", path[4096];
    const char *scratch = getenv("PORTCAST_SCRATCH");
    if (scratch && readlink("/proc/self/exe", program, sizeof program - 1) > 0 && is_in_view(program)) {
        snprintf(path, sizeof path, "%s/processes", scratch);
        const int list = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        dprintf(list, "%d %s\n", getpid(), program);
        close(list);
    }
    if (is_in_view(program) || !strcmp(basename(program), "date"))
        dl_iterate_phdr(add_ranges, NULL);
    pthread_atfork(NULL, NULL, forget_parents_tape);
    errno = program_errno;
}

bool is_taped(const void *caller) {
    for (int i = 0; i < range_count; i++)
        if ((uintptr_t)caller >= ranges[i].start && (uintptr_t)caller < ranges[i].end)
            return true;
    return false;
}

static void *mapped(const char *path, int flags, size_t bytes) {
    const int file = open(path, flags | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    const bool is_new = flags & O_CREAT;
    void *data = is_new && ftruncate(file, bytes)
                     ? MAP_FAILED
                     : mmap(NULL, bytes, PROT_READ | (is_new ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    close(file);
    return data == MAP_FAILED ? NULL : data;
}

// Each process takes the next number of its rank.
static void open_tape(void) {
    const char *recording = getenv("PORTCAST_RECORD"),
               *folder = recording ? recording : getenv("PORTCAST_REPLAY");
    is_opened = true, is_recording = recording, is_slower = getenv("PORTCAST_SLOWER");
    for (int number = 0; folder && number < MOST_TAPES; number++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d-%d.%s", folder, mpi_rank(), number, recording ? "tape" : "read");
        counts = mapped(path, O_RDWR | O_CREAT | O_EXCL, recording ? sizeof *tape : sizeof tape->counts);
        if (counts) {
            strcpy(strrchr(path, '.'), ".tape");
            tape = recording ? (Tape *)counts : mapped(path, O_RDONLY, sizeof *tape);
        }
        if (counts || errno != EEXIST)
            return;
    }
}

// Pauses of uneven length also change each timer's share of the whole. The first reading is often a seed.
static int64_t slowed(Track track, int64_t index, int64_t value, int64_t first) {
    if (index)
        tracks[track].pauses +=
            LONGEST_PAUSE_NANOSECONDS * (0.1 + (index * 2654435761u % 1009) / 1121.0) / index;
    return first + (value - first) * SLOWER + tracks[track].pauses;
}

// With -fopenmp, many a program calls omp_get_wtime where it called another clock when it was recorded.
static Track recorded_for(Track track) {
    if (track != STEADY_CLOCK || tape->counts[track])
        return track;
    return tape->counts[WALL_CLOCK] > tape->counts[CPU_CLOCK] ? WALL_CLOCK : CPU_CLOCK;
}

static int64_t replayed(Track track, int64_t index, int64_t value) {
    const Track source = recorded_for(track);
    const int64_t *const values = tape->values[source], origin = source == track ? 0 : values[0];
    if (index < tape->counts[source] && index < LENGTH)
        tracks[track].offset = values[index] - origin - value;
    value += tracks[track].offset; // past the tape's end, a clock goes on from there
    const bool is_slowed = is_slower && track < CLOCKS && tape->counts[source];
    return is_slowed ? slowed(track, index, value, values[0] - origin) : value;
}

int64_t through_tape(Track track, int64_t value) {
    const int program_errno = errno;
    pthread_mutex_lock(&lock);
    if (!is_opened)
        open_tape();
    const int64_t index = tape ? counts[track]++ : 0;
    if (tape && !is_recording)
        value = replayed(track, index, value);
    else if (tape && index < LENGTH)
        tape->values[track][index] = value;
    pthread_mutex_unlock(&lock);
    errno = program_errno;
    return value;
}
