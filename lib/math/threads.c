#include "math/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

// Long enough to bridge the gap between two layers, which waking from sleep would dwarf.
enum { SPIN_NANOSECONDS = 50000, THREAD_LIMIT = 64, HUGE_PAGE = 2 << 20 };

typedef struct {
    pthread_cond_t changed;
    atomic_size_t sleepers;
} Event;

// A job cannot end while one of its tasks is claimed, so whoever claims one may read the job.
// The caller never waits for a worker that has claimed nothing.
static struct {
    Task task;
    void *context;
    size_t count;
    atomic_size_t unclaimed, unfinished;
    atomic_bool taken;
    atomic_size_t workers;
    pthread_mutex_t lock;
    Event work, done;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .work.changed = PTHREAD_COND_INITIALIZER,
          .done.changed = PTHREAD_COND_INITIALIZER};

static _Thread_local size_t own_index;
static _Thread_local bool inside_task;

size_t thread_count(void) {
    static atomic_size_t known;
    if (known == 0) {
        const char *setting = getenv("RSSIKIT_THREADS");
        long count = setting ? strtol(setting, NULL, 10) : 0;
        cpu_set_t allowed;
        if (count < 1) {
            count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
        }
        known = smaller((size_t)count, THREAD_LIMIT);
    }
    return known;
}

size_t thread_index(void) {
    return own_index;
}

size_t threads_available(void) {
    return inside_task ? 1 : thread_count();
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static bool has_work(void) {
    return pool.unclaimed > 0;
}

static bool is_done(void) {
    return pool.unfinished == 0;
}

static void await(Event *event, bool (*happened)(void)) {
    for (const long long start = nanoseconds(); nanoseconds() - start < SPIN_NANOSECONDS;) {
        if (happened()) {
            return;
        }
    }
    pthread_mutex_lock(&pool.lock);
    event->sleepers++;
    while (!happened()) {
        pthread_cond_wait(&event->changed, &pool.lock);
    }
    event->sleepers--;
    pthread_mutex_unlock(&pool.lock);
}

static void announce(Event *event) {
    if (event->sleepers > 0) {
        pthread_mutex_lock(&pool.lock); // a sleeper is now either waiting or yet to look
        pthread_mutex_unlock(&pool.lock);
        pthread_cond_broadcast(&event->changed);
    }
}

static void run_tasks(void) {
    size_t left = pool.unclaimed;
    while (left > 0) {
        if (atomic_compare_exchange_weak(&pool.unclaimed, &left, left - 1)) {
            pool.task(pool.context, pool.count - left);
            if (--pool.unfinished == 0) {
                announce(&pool.done);
            }
            left = pool.unclaimed;
        }
    }
}

static void *work(void *unused) {
    own_index = ++pool.workers;
    inside_task = true;
    for (;;) {
        run_tasks();
        await(&pool.work, has_work);
    }
    return unused;
}

// Workers inherit a full mask, so signals reach the thread that reads and writes.
static void start_workers(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    for (size_t i = 1; i < thread_count() && pthread_create(&thread, NULL, work, NULL) == 0; i++) {
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void parallel_for(size_t count, Task task, void *context) {
    parallel_for_if(true, count, task, context);
}

void parallel_for_if(bool worthwhile, size_t count, Task task, void *context) {
    if (!worthwhile || count < 2 || threads_available() == 1 ||
        atomic_exchange(&pool.taken, true)) {
        for (size_t i = 0; i < count; i++) {
            task(context, i);
        }
        return;
    }
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_workers);
    pool.task = task;
    pool.context = context;
    pool.count = count;
    pool.unfinished = count;
    pool.unclaimed = count;
    announce(&pool.work);
    inside_task = true;
    run_tasks();
    inside_task = false;
    await(&pool.done, is_done);
    pool.taken = false;
}

void *allocate_bulk(size_t count, size_t size) {
    void *memory = NULL;
    if (count < 2 * HUGE_PAGE / size || count > SIZE_MAX / 2 / size ||
        posix_memalign(&memory, HUGE_PAGE, count * size) != 0) {
        return allocate_aligned(count, size);
    }
    madvise(memory, count * size, MADV_HUGEPAGE); // only advice
    return memory;
}

void *scratch_reserve(Scratch *scratch, size_t count, size_t size) {
    if (scratch->memory == NULL || count * size > scratch->size) {
        free(scratch->memory);
        scratch->memory = allocate_bulk(count, size);
        scratch->size = count * size;
    }
    return scratch->memory;
}
