/* The operating system calls of the package. The functions raise R errors. */
#ifndef PSAA_PLATFORM_H
#define PSAA_PLATFORM_H

typedef void (*function_pointer)(void);

/* Loads a shared library. It is never unloaded, because Go's runtime cannot be. */
void *load_library(const char *path);

/* Loads a second instance of a shared library, for use in a forked process. */
void *load_library_copy(const char *path);

/* Returns NULL if the library does not export name. */
function_pointer find_function(void *handle, const char *name);

/* Stops Rprof's timer, whose signal handler would overflow the stack of a Go thread.
 * Returns the interval in microseconds, or 0 if the timer was not running. */
long suspend_profiler(void);

void resume_profiler(long interval);

#endif
