#include <omp.h>

static inline bool has_device(void) { return omp_get_num_devices() > 0; }
static inline int device_number(void) { return omp_get_default_device(); }
static inline bool is_present(char *byte) { return omp_target_is_present(byte, device_number()); }

static inline char *device_address(char *byte) {
    char *found;
#pragma omp target data use_device_ptr(byte)
    found = byte;
    return found;
}

static inline void run_a_kernel(void) {
    int cells[2];
#pragma omp target teams distribute parallel for map(from : cells)
    for (int i = 0; i < 2; i++)
        cells[i] = i;
    (void)cells;
}
