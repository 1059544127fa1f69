// One pool of threads, started when it is first needed, and memory that each thread keeps.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// The processors that this process may run on, or $RSSIKIT_THREADS.
size_t thread_count(void);
size_t thread_index(void); // below thread_count(); 0 outside the pool

// Calls task(context, i) for each i below `count`, starting them in order, and waits for all.
// Inside a task it runs inline. A single task is a plain call, which may use the pool itself.
// Results must not depend on which thread ran what. fail() in a task does not reach the caller.
typedef void (*Task)(void *context, size_t index);
void parallel_for(size_t count, Task task, void *context);

// The same, but inline unless the work is worth waking a thread for.
void parallel_for_if(bool worthwhile, size_t count, Task task, void *context);

// How many threads a parallel_for() from here would get: 1 inside a task.
size_t threads_available(void);

// Aligned and not zeroed; large ones get huge pages, which spare most faults. Release with free().
NEVER_NULL void *allocate_bulk(size_t count, size_t size);

// Declare it `static _Thread_local`. It grows to the largest request and is never released.
typedef struct {
    void *memory;
    size_t size;
} Scratch;

// Aligned, with unspecified contents, and valid until the next request.
NEVER_NULL void *scratch_reserve(Scratch *scratch, size_t count, size_t size);

static inline size_t divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t round_up(size_t count, size_t unit) {
    return divide_up(count, unit) * unit;
}
