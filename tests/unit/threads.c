// The pool runs each task once, keeps nested work on its thread, and takes no signals.
#include "check.h"

#include "math/threads.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 4, TASKS = 37 };

static atomic_size_t visits[TASKS], arrived, faults;

static void visit(void *context, size_t index) {
    (void)context;
    visits[index]++;
}

static void stay(void *outer_thread, size_t index) {
    (void)index;
    faults += thread_index() != *(size_t *)outer_thread || threads_available() != 1;
}

// Each task waits for the others, so all of them must have a thread.
static void meet(void *context, size_t index) {
    (void)context, (void)index;
    arrived++;
    for (int tries = 0; arrived < THREADS && tries < 60000; tries++) {
        usleep(1000);
    }
    size_t own = thread_index();
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    faults += arrived < THREADS || own >= THREADS || sigismember(&blocked, SIGINT) != (own > 0);
    parallel_for(TASKS, stay, &own);
}

int main(void) {
    setenv("RSSIKIT_THREADS", "4", 1);
    CHECK(thread_count() == THREADS);
    for (size_t round = 0; round < 10 * (TASKS + 1); round++) {
        parallel_for(round % (TASKS + 1), visit, NULL);
    }
    for (size_t i = 0; i < TASKS; i++) {
        CHECK(visits[i] == 10 * (TASKS - i));
    }
    usleep(20000); // the workers fall asleep, and must wake again
    parallel_for(THREADS, meet, NULL);
    CHECK(faults == 0);
    return check_status();
}
