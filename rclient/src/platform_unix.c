#define _GNU_SOURCE
#include "platform.h"

#ifndef _WIN32
#include <R_ext/Error.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#include <sys/sendfile.h>
#endif

enum { MICROSECONDS_PER_SECOND = 1000000 };

void *load_library(const char *path) {
    /* Go's threads inherit this mask, so R's signal handlers run on R's thread. */
    sigset_t all_signals, saved_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &saved_mask);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pthread_sigmask(SIG_SETMASK, &saved_mask, NULL);
    if (handle == NULL) {
        Rf_error("cannot load psaa's engine (%s); reinstall psaa", dlerror());
    }
    return handle;
}

/* dlopen returns the existing handle for a loaded file, so only a copy starts a new Go runtime. */
void *load_library_copy(const char *path) {
#ifdef __linux__
    /* The copy stays open, so that a copy in a nested fork gets another descriptor and path. */
    int original = open(path, O_RDONLY | O_CLOEXEC), copy = memfd_create("psaa", MFD_CLOEXEC);
    ssize_t byte_count = original < 0 || copy < 0 ? -1 : 1;
    while (byte_count > 0) {
        byte_count = sendfile(copy, original, NULL, 1 << 30);
    }
    int saved_errno = errno;
    close(original);
    if (byte_count < 0) {
        close(copy);
        Rf_error("cannot copy psaa's engine into this forked process (%s); use SnowParam", strerror(saved_errno));
    }
    char copy_path[40];
    snprintf(copy_path, sizeof copy_path, "/proc/self/fd/%d", copy);
    return load_library(copy_path);
#else
    (void)path;
    Rf_error("on this system psaa cannot run in a process forked after its first use; use SnowParam");
#endif
}

function_pointer find_function(void *handle, const char *name) {
    function_pointer function;
    *(void **)&function = dlsym(handle, name);
    return function;
}

long suspend_profiler(void) {
    struct itimerval disabled = {{0, 0}, {0, 0}}, previous = disabled;
    setitimer(ITIMER_PROF, &disabled, &previous);
    return previous.it_interval.tv_sec * MICROSECONDS_PER_SECOND + previous.it_interval.tv_usec;
}

void resume_profiler(long interval) {
    if (interval > 0) {
        struct timeval period = {interval / MICROSECONDS_PER_SECOND, interval % MICROSECONDS_PER_SECOND};
        setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    }
}
#endif
