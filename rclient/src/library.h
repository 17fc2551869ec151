#ifndef PSAA_LIBRARY_H
#define PSAA_LIBRARY_H

#include "libpsaa.h"

#define PSAA_FUNCTIONS(X) X(abi_version) X(new) X(set) X(put) X(lend) X(start) X(wait) X(message) X(result) X(free)

/* The functions of one loaded instance of the engine. */
typedef struct {
#define PSAA_MEMBER(name) __typeof__(psaa_##name) *name;
    PSAA_FUNCTIONS(PSAA_MEMBER)
} function_table;

/* The instance that is valid in this process. create_job sets it. */
extern function_table engine;

/* Creates a job, loading the engine from path if necessary. It raises R errors. */
psaa_job create_job(const char *path);

#endif
