/* The functions of psaa.h that do not need Go, or must not call it. */
#include "psaa.h"

#include <string.h>

#include "_cgo_export.h"

#ifdef _WIN32
#include <windows.h>

/* The linker exports Go's //export functions only. */
#define PSAA_EXPORT __declspec(dllexport)

/* Pins the DLL, because FreeLibrary would unmap the code of Go's running threads. */
__attribute__((constructor)) static void initialize_library(void) {
    static const wchar_t address_in_module = 0;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &address_in_module, &module);
}

static int is_forked(void) { return 0; }
#else
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define PSAA_EXPORT

static pid_t loading_process_id;

/* Go's threads never block SIGCHLD, and a handler without SA_ONSTACK overflows a goroutine's stack.
 * Go adds the flag to the handlers that exist at load time; R's parallel installs its own just before a fork. */
static void add_onstack_flag(void) {
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
        action.sa_flags |= SA_ONSTACK;
        sigaction(SIGCHLD, &action, NULL);
    }
}

__attribute__((constructor)) static void initialize_library(void) {
    loading_process_id = getpid();
    pthread_atfork(add_onstack_flag, NULL, NULL);
}

static int is_forked(void) { return getpid() != loading_process_id; }
#endif

PSAA_EXPORT int psaa_abi_version(void) { return PSAA_ABI_VERSION; }

/* A forked process has none of Go's threads, so a call into Go would hang. */
PSAA_EXPORT psaa_job psaa_new(void) { return is_forked() ? 0 : psaa_new_unchecked(); }

PSAA_EXPORT const psaa_column *psaa_find(psaa_job job, const char *table, const char *name) {
    const psaa_column *column;
    for (int64_t i = 0; (column = psaa_result(job, i)) != NULL; i++) {
        if (strcmp(column->table, table) == 0 && strcmp(column->name, name) == 0) {
            break;
        }
    }
    return column;
}
