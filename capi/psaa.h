/* psaa: background correction for Affymetrix GeneChips.
 *
 * All work is done by jobs. Create one, set its options and inputs, start a task,
 * wait until it ends, read the results and free it. docs/c-api.md lists the
 * tasks with their inputs and results.
 *
 * The library never calls back. Any thread may call any function, but a job
 * must not be freed while another call uses it. Never unload the library.
 */
#ifndef PSAA_H
#define PSAA_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Incremented by every change that breaks a compiled caller. */
#define PSAA_ABI_VERSION 1

/* Zero is not a valid job. */
typedef uint64_t psaa_job;

typedef enum psaa_status {
    PSAA_OK = 0,
    PSAA_RUNNING = 1,      /* wait again */
    PSAA_NEEDS_MATRIX = 2, /* call psaa_lend with the matrix that psaa_state describes, then wait again */
    PSAA_CANCELLED = 3,
    PSAA_BAD_REQUEST = 4, /* an invalid task, option or call */
    PSAA_BAD_INPUT = 5,   /* an invalid file or value */
    PSAA_WRONG_CHIP = 6,  /* the chips, the annotation and the reference do not match */
    PSAA_INTERNAL = 7,    /* a bug in psaa; the process can continue */
    PSAA_NO_ANNOTATION = 8 /* no annotation package was found for the chip type */
} psaa_status;

typedef enum psaa_type {
    PSAA_TEXT = 0,    /* const char *, in UTF-8; NULL reads as "" */
    PSAA_INTS = 1,    /* int32_t; INT32_MIN is missing */
    PSAA_DOUBLES = 2, /* double; NaN is missing */
    PSAA_BYTES = 3    /* unsigned char: the content of a file */
} psaa_type;

/* One column of a table of inputs or results. */
typedef struct psaa_column {
    const char *table, *name;
    psaa_type type;
    const void *values;
    int64_t length;
} psaa_column;

/* The progress of a job. Its strings are valid until the job is freed. */
typedef struct psaa_state {
    const char *stage;   /* the unit of done and total, such as "chips"; initially "" */
    int64_t done, total; /* a total of zero is unknown */

    /* Set with PSAA_NEEDS_MATRIX. */
    const char *matrix;
    int64_t rows, columns;
    int64_t first_column; /* for "chips": the index of the first chip that has not been passed yet */
} psaa_state;

/* Returns the PSAA_ABI_VERSION that the library was built with. */
int psaa_abi_version(void);

/* Creates a job. Returns zero in a process forked after the library was loaded,
 * where no other function may be called. */
psaa_job psaa_new(void);

/* Sets an option from its text, such as "nm", "37.5" or "true". Repeated calls form a list. */
psaa_status psaa_set(psaa_job job, const char *option, const char *value);

/* Adds a column to a table of inputs. The values are copied. */
psaa_status psaa_put(psaa_job job, const psaa_column *column);

/* Passes a caller-owned column-major matrix, which is used in place until the job is freed.
 * "chips" is read-only. It may be passed in chunks of columns on request,
 * and each chunk can be reused as soon as the next one is requested. */
psaa_status psaa_lend(psaa_job job, const char *matrix, double *values, int64_t rows, int64_t columns);

/* Starts the job's one task in the background. */
psaa_status psaa_start(psaa_job job, const char *task);

/* Waits until the job ends or needs a matrix. Returns PSAA_RUNNING after a timeout
 * of milliseconds; a negative value disables the timeout. state may be NULL. */
psaa_status psaa_wait(psaa_job job, int milliseconds, psaa_state *state);

/* Requests cancellation and returns immediately. */
void psaa_cancel(psaa_job job);

/* Returns the job's latest error message, or "". It is valid until the job is freed. */
const char *psaa_message(psaa_job job);

/* Returns a result column of a finished job, or NULL if index is out of range. It is valid until the job is freed. */
const psaa_column *psaa_result(psaa_job job, int64_t index);

/* Returns the result column with these names, or NULL. */
const psaa_column *psaa_find(psaa_job job, const char *table, const char *name);

/* Cancels the job, waits until it no longer uses the caller's matrices, and frees it. */
void psaa_free(psaa_job job);

#ifdef __cplusplus
}
#endif

#endif
