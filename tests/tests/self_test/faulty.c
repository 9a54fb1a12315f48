// An OpenCL library that is the system's, but for the fault that the variable FAULT names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int has(const char *fault) {
    return strstr(getenv("FAULT"), fault) != NULL;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int clGetPlatformIDs(unsigned room, void *platforms, unsigned *count) {
    if (has("start")) abort();
    printf("driver's chatter about /home/somebody");
    fflush(stdout);
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

// Copies one element too few.
int clEnqueueCopyBuffer(void *queue, void *from, void *to, size_t start, size_t at, size_t size,
                        unsigned waits, const void *list, void *event) {
    if (has("short") && size == 16000) size -= 4;
    return REAL(clEnqueueCopyBuffer)(queue, from, to, start, at, size, waits, list, event);
}

int clEnqueueCopyBufferRect(void *queue, void *from, void *to, const size_t *start, const size_t *at,
                            const size_t *region, size_t from_row, size_t from_slice, size_t to_row,
                            size_t to_slice, unsigned waits, const void *list, void *event) {
    if (has("crash")) abort();
    return REAL(clEnqueueCopyBufferRect)(queue, from, to, start, at, region, from_row, from_slice,
                                         to_row, to_slice, waits, list, event);
}

void *clCreateUserEvent(void *context, int *status) {
    while (has("hang")) sleep(1);
    return REAL(clCreateUserEvent)(context, status);
}

int clGetDeviceInfo(void *device, unsigned key, size_t room, void *value, size_t *size) {
    enum { COMPILER_AVAILABLE = 0x1028, DRIVER_VERSION = 0x102D };
    static const char version[] = "7 XT/XTX from /opt/secret/lib.so C:\\secret by somebody";
    if (key == DRIVER_VERSION) {
        if (size) *size = sizeof version;
        if (value) memcpy(value, version, room < sizeof version ? room : sizeof version);
        return 0;
    }
    int status = REAL(clGetDeviceInfo)(device, key, room, value, size);
    // Which leaves only the quick checks.
    if (key == COMPILER_AVAILABLE && value) *(unsigned *)value = 0;
    return status;
}
