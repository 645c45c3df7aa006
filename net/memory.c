#include "net/memory.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

void *memory_map(size_t bytes, int fd)
{
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (memory != MAP_FAILED)
        return memory;
    error_record_errno("cannot map %zu bytes for channels", bytes);
    return NULL;
}

/* Both ends are rounded down, so a page that two rings share goes with the second. */
void memory_prefer(void *memory, size_t bytes, uint64_t numa_bit)
{
    uintptr_t page = (uintptr_t)getpagesize();
    uintptr_t start = (uintptr_t)memory / page * page;
    uintptr_t end = ((uintptr_t)memory + bytes) / page * page;
    /* The kernel reads one bit fewer than it is told. */
    if (numa_bit && start < end)
        syscall(SYS_mbind, start, end - start, MPOL_PREFERRED, &numa_bit, 64 + 1, 0);
}

void memory_unmap(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}
