#include "platform.h"

#ifdef _WIN32
#include <R_ext/Error.h>
#include <windows.h>

/* R 4.2 and later run with UTF-8 as the ANSI code page. */
void *load_library(const char *path) {
    HMODULE module = LoadLibraryA(path);
    if (module == NULL) {
        Rf_error("cannot load psaa's engine %s (Windows error %lu); reinstall psaa", path, GetLastError());
    }
    return module;
}

/* Windows has no fork, so the loaded instance is always valid. */
void *load_library_copy(const char *path) { return load_library(path); }

function_pointer find_function(void *handle, const char *name) { return (function_pointer)GetProcAddress(handle, name); }

/* On Windows, Rprof samples from its own thread and sends no signal. */
long suspend_profiler(void) { return 0; }

void resume_profiler(long interval) { (void)interval; }
#endif
