/* R bindings of psaa.h. A job is an external pointer that protects its buffers from the garbage collector. */
#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "library.h"
#include "platform.h"

enum { POLL_MILLISECONDS = 50 };

typedef struct {
    psaa_job id;
    pid_t process_id;
    long profiler_interval;
} job_handle;

static psaa_job get_job_id(SEXP pointer) {
    job_handle *handle = R_ExternalPtrAddr(pointer);
    if (handle == NULL || handle->process_id != getpid()) {
        Rf_error("the job has been freed, or belongs to another process");
    }
    return handle->id;
}

/* Only Latin-1 strings are translated: a path must keep its bytes in any locale. */
static const char *get_c_string(SEXP string) {
    if (string == NA_STRING) {
        return NULL;
    }
    return Rf_getCharCE(string) == CE_LATIN1 ? Rf_translateCharUTF8(string) : CHAR(string);
}

static const char *get_first_string(SEXP strings) { return get_c_string(STRING_ELT(strings, 0)); }

static void finalize_job(SEXP pointer) {
    job_handle *handle = R_ExternalPtrAddr(pointer);
    if (handle != NULL && handle->process_id == getpid()) {
        engine.free(handle->id);
        resume_profiler(handle->profiler_interval);
    }
    free(handle);
    R_ClearExternalPtr(pointer);
    /* Clearing each reference lowers its count, so R can modify the results without copying them. */
    for (SEXP node = R_ExternalPtrProtected(pointer); node != R_NilValue; node = CDR(node)) {
        SETCAR(node, R_NilValue);
    }
}

static SEXP job_new(SEXP path) {
    job_handle *handle = calloc(1, sizeof *handle);
    if (handle == NULL) {
        Rf_error("cannot allocate a job: out of memory");
    }
    SEXP pointer = PROTECT(R_MakeExternalPtr(handle, R_NilValue, R_NilValue));
    R_RegisterCFinalizerEx(pointer, finalize_job, TRUE);
    handle->profiler_interval = suspend_profiler();
    handle->id = create_job(get_first_string(path));
    handle->process_id = getpid();
    UNPROTECT(1);
    return pointer;
}

static SEXP job_free(SEXP pointer) {
    finalize_job(pointer);
    return R_NilValue;
}

static SEXP job_set_option(SEXP pointer, SEXP option, SEXP value) {
    return Rf_ScalarInteger(engine.set(get_job_id(pointer), get_first_string(option), get_first_string(value)));
}

static SEXP job_put_column(SEXP pointer, SEXP table, SEXP name, SEXP values) {
    psaa_column column = {get_first_string(table), get_first_string(name), PSAA_TEXT, NULL, Rf_xlength(values)};
    if (TYPEOF(values) == STRSXP) {
        const char **texts = (const char **)R_alloc(column.length, sizeof *texts);
        const SEXP *strings = STRING_PTR_RO(values);
        for (int64_t i = 0; i < column.length; i++) {
            texts[i] = i > 0 && strings[i] == strings[i - 1] ? texts[i - 1] : get_c_string(strings[i]);
        }
        column.values = texts;
    } else if (TYPEOF(values) == INTSXP || TYPEOF(values) == LGLSXP) {
        column.type = PSAA_INTS;
        column.values = DATAPTR_RO(values);
    } else if (TYPEOF(values) == REALSXP) {
        column.type = PSAA_DOUBLES;
        column.values = REAL_RO(values);
    } else {
        column.type = PSAA_BYTES;
        column.values = RAW_RO(values);
    }
    return Rf_ScalarInteger(engine.put(get_job_id(pointer), &column));
}

/* The matrix stays protected until the job is freed or another buffer of that name is set. */
static SEXP job_set_buffer(SEXP pointer, SEXP name, SEXP matrix) {
    psaa_job id = get_job_id(pointer);
    SEXP tag = Rf_installChar(STRING_ELT(name, 0)), node = R_ExternalPtrProtected(pointer);
    while (node != R_NilValue && TAG(node) != tag) {
        node = CDR(node);
    }
    if (node == R_NilValue) {
        node = Rf_cons(R_NilValue, R_ExternalPtrProtected(pointer));
        SET_TAG(node, tag);
        R_SetExternalPtrProtected(pointer, node);
    }
    SETCAR(node, matrix);
    double *values = (double *)REAL_RO(matrix);
    return Rf_ScalarInteger(engine.lend(id, get_first_string(name), values, Rf_nrows(matrix), Rf_ncols(matrix)));
}

/* Unlike matrix(), this does not initialize the memory, so the engine's threads take the page faults. */
static SEXP allocate_matrix(SEXP row_count, SEXP column_count) {
    return Rf_allocMatrix(REALSXP, Rf_asInteger(row_count), Rf_asInteger(column_count));
}

static SEXP job_start(SEXP pointer, SEXP task) {
    return Rf_ScalarInteger(engine.start(get_job_id(pointer), get_first_string(task)));
}

static SEXP job_wait(SEXP pointer) {
    psaa_state state;
    psaa_status status = engine.wait(get_job_id(pointer), POLL_MILLISECONDS, &state);
    R_CheckUserInterrupt();
    const char *names[] = {"status", "stage", "matrix", "done", "total", "rows", "columns", "first_column", ""};
    const int64_t counts[] = {state.done, state.total, state.rows, state.columns, state.first_column};
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(list, 0, Rf_ScalarInteger(status));
    SET_VECTOR_ELT(list, 1, Rf_mkString(state.stage));
    SET_VECTOR_ELT(list, 2, Rf_mkString(state.matrix));
    for (int i = 0; i < 5; i++) {
        SET_VECTOR_ELT(list, 3 + i, Rf_ScalarReal((double)counts[i]));
    }
    UNPROTECT(1);
    return list;
}

static SEXP job_get_message(SEXP pointer) { return Rf_mkString(engine.message(get_job_id(pointer))); }

/* Equal strings mostly have equal pointers. A cache of those is faster than the lookup in Rf_mkChar. */
static void copy_strings(SEXP vector, const char *const *texts, int64_t length) {
    enum { MAX_CACHE_SIZE = 16381 };
    size_t cache_size = length < MAX_CACHE_SIZE ? length : MAX_CACHE_SIZE;
    struct {
        const char *text;
        SEXP string;
    } *cache = (void *)S_alloc(cache_size, sizeof *cache);
    for (int64_t i = 0; i < length; i++) {
        size_t slot = (uintptr_t)texts[i] % cache_size;
        if (cache[slot].text != texts[i]) {
            cache[slot].text = texts[i];
            cache[slot].string = Rf_mkChar(texts[i]);
        }
        SET_STRING_ELT(vector, i, cache[slot].string);
    }
}

static SEXP convert_column(const psaa_column *column) {
    const SEXPTYPE types[] = {[PSAA_TEXT] = STRSXP, [PSAA_INTS] = INTSXP, [PSAA_DOUBLES] = REALSXP, [PSAA_BYTES] = RAWSXP};
    SEXP vector = PROTECT(Rf_allocVector(types[column->type], column->length));
    if (column->type == PSAA_TEXT) {
        copy_strings(vector, column->values, column->length);
    } else if (column->length > 0 && column->type == PSAA_INTS) {
        memcpy(INTEGER(vector), column->values, column->length * sizeof(int));
    } else if (column->length > 0 && column->type == PSAA_DOUBLES) {
        memcpy(REAL(vector), column->values, column->length * sizeof(double));
    } else if (column->length > 0) {
        memcpy(RAW(vector), column->values, column->length);
    }
    UNPROTECT(1);
    return vector;
}

/* Returns list(table, name, values) for the result column at the 0-based index, or NULL if index is out of range. */
static SEXP job_get_result(SEXP pointer, SEXP index) {
    const psaa_column *column = engine.result(get_job_id(pointer), Rf_asInteger(index));
    if (column == NULL) {
        return R_NilValue;
    }
    const char *names[] = {"table", "name", "values", ""};
    SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(list, 0, Rf_mkString(column->table));
    SET_VECTOR_ELT(list, 1, Rf_mkString(column->name));
    SET_VECTOR_ELT(list, 2, convert_column(column));
    UNPROTECT(1);
    return list;
}

#define ENTRY(name, argument_count) {#name, (DL_FUNC)(function_pointer)name, argument_count}

void R_init_psaa(DllInfo *dll) {
    static const R_CallMethodDef entries[] = {
        ENTRY(job_new, 1),        ENTRY(job_free, 1),        ENTRY(job_set_option, 3), ENTRY(job_put_column, 4),
        ENTRY(job_set_buffer, 3), ENTRY(job_start, 2),       ENTRY(job_wait, 1),       ENTRY(job_get_message, 1),
        ENTRY(job_get_result, 2), ENTRY(allocate_matrix, 2), {NULL, NULL, 0}};
    R_registerRoutines(dll, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
}
