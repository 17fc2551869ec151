/* Loads the engine on first use, and again in each forked process, which has none of Go's threads. */
#include "library.h"

#include <R_ext/Error.h>
#include <stddef.h>

#include "platform.h"

function_table engine;

static void bind_functions(void *handle, const char *path) {
    function_table functions;
    int is_complete = 1;
#define PSAA_BIND(name) \
    is_complete &= (functions.name = (__typeof__(functions.name))find_function(handle, "psaa_" #name)) != NULL;
    PSAA_FUNCTIONS(PSAA_BIND)
    if (!is_complete || functions.abi_version() != PSAA_ABI_VERSION) {
        Rf_error("the engine in %s belongs to another version of psaa; restart R", path);
    }
    engine = functions;
}

psaa_job create_job(const char *path) {
    if (engine.new == NULL) {
        bind_functions(load_library(path), path);
    }
    psaa_job job = engine.new();
    if (job == 0) {
        bind_functions(load_library_copy(path), path);
        job = engine.new();
    }
    return job;
}
