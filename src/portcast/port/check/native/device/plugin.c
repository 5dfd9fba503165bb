// The device as libgomp sees it. It is preloaded under the name of the plugin for NVIDIA's GPUs, which
// libgomp then takes to be loaded already. The functions and constants are those of libgomp/libgomp-plugin.h
// in GCC's source.
#include "device.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    NATIVE_EXEC = 1 << 1,
    OPENMP_400 = 1 << 2,
    OPENACC_200 = 1 << 3,
    NVIDIA_PTX = 5,
    FIRST_TABLE_FORMAT = 1 << 16
};

typedef struct {
    uintptr_t address, bytes; // the top bit of `bytes` marks `declare target link`
} Variable;

// The variables that are declared for the device in one executable or library, as GOMP_offload_register_ver
// takes them. Kernels need no entry, because they run as they are.
typedef struct {
    void *kernels, *kernels_end;
    Variable *variables, *variables_end;
} Table;

static bool has_kernels, has_links, started, idle;
static size_t launches, bytes_in, bytes_out, copies;

static bool read_at(FILE *file, size_t offset, void *data, size_t bytes) {
    return !fseek(file, offset, SEEK_SET) && fread(data, 1, bytes, file) == bytes;
}

static int register_object(struct dl_phdr_info *object, size_t size, void *registrar) {
    FILE *file = fopen(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", "rb");
    if (!file)
        return 0;
    ElfW(Ehdr) header;
    ElfW(Shdr) names, section;
    const bool has_sections =
        read_at(file, 0, &header, sizeof header) &&
        read_at(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names);
    for (int i = 0; has_sections && i < header.e_shnum; i++) {
        char name[32] = "";
        if (!read_at(file, header.e_shoff + i * sizeof section, &section, sizeof section) || !section.sh_size)
            continue;
        read_at(file, names.sh_offset + section.sh_name, name, sizeof name - 1);
        has_kernels |= !strcmp(name, ".gnu.offload_funcs");
        if (strcmp(name, ".gnu.offload_vars"))
            continue;
        Table *table = calloc(1, sizeof *table);
        table->variables = (Variable *)(object->dlpi_addr + section.sh_addr);
        table->variables_end = table->variables + section.sh_size / sizeof(Variable);
        for (Variable *variable = table->variables; variable < table->variables_end; variable++)
            has_links |= (intptr_t)variable->bytes < 0;
        ((void (*)(unsigned, void *, int, void *))registrar)(FIRST_TABLE_FORMAT, table, NVIDIA_PTX, table);
    }
    fclose(file);
    return 0;
}

__attribute__((constructor)) static void start(void) {
    void *registrar = dlsym(RTLD_DEFAULT, "GOMP_offload_register_ver");
    if (!registrar || !getenv("PORTCAST_DEVICE_LOG"))
        return;
    dl_iterate_phdr(register_object, registrar);
    idle = getenv("PORTCAST_DEVICE_IDLE");
    poison_start();
    // The host's version of a kernel does not reach a linked variable through the pointer that libgomp sets.
    started = has_kernels && !has_links && device_start();
}

// For the stand-ins of ../libraries/.
EXPORT bool portcast_has_device(void) { return started; }

// Each later version of the interface came with a new function in libgomp.
EXPORT unsigned GOMP_OFFLOAD_version(void) {
    return 1 + !!dlsym(RTLD_DEFAULT, "GOMP_PLUGIN_target_rev") +
           !!dlsym(RTLD_DEFAULT, "GOMP_target_map_indirect_ptr");
}

EXPORT const char *GOMP_OFFLOAD_get_name(void) { return "nvptx"; }
EXPORT unsigned GOMP_OFFLOAD_get_caps(void) { return NATIVE_EXEC | OPENMP_400 | OPENACC_200; }
EXPORT int GOMP_OFFLOAD_get_type(void) { return NVIDIA_PTX; }

EXPORT int GOMP_OFFLOAD_get_num_devices(void) {
    if (started)
        note("offered\n");
    return started;
}

EXPORT bool GOMP_OFFLOAD_init_device(int device) { return true; }

EXPORT bool GOMP_OFFLOAD_fini_device(int device) {
    note("finished %zu %zu %zu %zu\n", launches, bytes_in, bytes_out, copies);
    launches = bytes_in = bytes_out = copies = 0;
    return true;
}

// A variable has the same address in both processes.
EXPORT int GOMP_OFFLOAD_load_image(int device, unsigned version, const Table *table,
                                   uintptr_t (**ranges)[2]) {
    const int count = table->variables_end - table->variables;
    *ranges = calloc(count + 1, sizeof **ranges);
    for (int i = 0; i < count; i++) {
        (*ranges)[i][0] = table->variables[i].address;
        (*ranges)[i][1] = table->variables[i].address + table->variables[i].bytes;
    }
    return count;
}

EXPORT bool GOMP_OFFLOAD_unload_image(int device, unsigned version, const Table *table) { return true; }
EXPORT void *GOMP_OFFLOAD_alloc(int device, size_t bytes) { return arena_allocate(bytes); }

EXPORT bool GOMP_OFFLOAD_free(int device, void *address) {
    static bool noted;
    if (!arena_release(address) && !noted) {
        note("overrun\n");
        noted = true;
    }
    return true;
}

EXPORT bool GOMP_OFFLOAD_host2dev(int device, void *to, const void *from, size_t bytes) {
    bytes_in += bytes, copies++;
    device_write(to, from, bytes);
    return true;
}

EXPORT bool GOMP_OFFLOAD_dev2host(int device, void *to, const void *from, size_t bytes) {
    bytes_out += bytes, copies++;
    device_read(to, from, bytes);
    return true;
}

EXPORT bool GOMP_OFFLOAD_dev2dev(int device, void *to, const void *from, size_t bytes) {
    void *between = malloc(bytes);
    if (!between)
        return false;
    device_read(between, from, bytes);
    device_write(to, between, bytes);
    free(between);
    return true;
}

EXPORT void GOMP_OFFLOAD_run(int device, void (*kernel)(void *), void *arguments, void **limits) {
    launches++;
    if (poison_is_on())
        poison_run(kernel, arguments);
    else if (!idle)
        device_run(kernel, arguments);
}

// From GCC 13 the list of addresses is on the device already. Before, a value that is passed as it is has a
// null there.
EXPORT void GOMP_OFFLOAD_openacc_exec(void (*kernel)(void *), size_t count, void **on_host,
                                      void **on_device) {
    void **arguments = arena_holds(on_device) ? on_device : arena_allocate(count * sizeof(void *));
    for (size_t i = 0; arguments != on_device && i < count; i++)
        arguments[i] = on_device[i] ? on_device[i] : on_host[i];
    GOMP_OFFLOAD_run(0, kernel, arguments, NULL);
    if (arguments != on_device)
        arena_release(arguments);
}

// Asynchronous work is done at once, so a queue is always empty.
EXPORT void *GOMP_OFFLOAD_openacc_async_construct(int device) { return &started; }
EXPORT bool GOMP_OFFLOAD_openacc_async_destruct(void *queue) { return true; }
EXPORT int GOMP_OFFLOAD_openacc_async_test(void *queue) { return 1; }
EXPORT bool GOMP_OFFLOAD_openacc_async_synchronize(void *queue) { return true; }
EXPORT bool GOMP_OFFLOAD_openacc_async_serialize(void *first, void *second) { return true; }
EXPORT void GOMP_OFFLOAD_openacc_async_queue_callback(void *queue, void (*call)(void *), void *data) {
    call(data);
}

EXPORT void GOMP_OFFLOAD_openacc_async_exec(void (*kernel)(void *), size_t count, void **on_host,
                                            void **on_device) {
    GOMP_OFFLOAD_openacc_exec(kernel, count, on_host, on_device);
}

EXPORT bool GOMP_OFFLOAD_openacc_async_host2dev(int device, void *to, const void *from, size_t bytes) {
    return GOMP_OFFLOAD_host2dev(device, to, from, bytes);
}

EXPORT bool GOMP_OFFLOAD_openacc_async_dev2host(int device, void *to, const void *from, size_t bytes) {
    return GOMP_OFFLOAD_dev2host(device, to, from, bytes);
}

EXPORT void *GOMP_OFFLOAD_openacc_create_thread_data(int device) { return NULL; }
EXPORT void GOMP_OFFLOAD_openacc_destroy_thread_data(void *data) {}
EXPORT size_t GOMP_OFFLOAD_openacc_get_property(int device, int property) { return 0; }
