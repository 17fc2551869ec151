/* Tests the library through psaa.h, and exits at the first failure. */
#define _XOPEN_SOURCE 700
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "psaa.h"

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

/* Chips of alternating PM and MM rows, whose background increases with the GC count. */
enum { COLUMN_COUNT = 100, CELL_COUNT = COLUMN_COUNT * COLUMN_COUNT, PROBE_COUNT = CELL_COUNT / 2 };
enum { PROBE_LENGTH = 25, SET_SIZE = 10, CHIP_COUNT = 3 };

static char bases[PROBE_COUNT][PROBE_LENGTH + 1], set_names[PROBE_COUNT][8];
static const char *sequences[PROBE_COUNT], *sets[PROBE_COUNT], *chip_names[CHIP_COUNT] = {"a", "b", "c"};
static int32_t xs[PROBE_COUNT], ys[PROBE_COUNT];
static double true_background[PROBE_COUNT], chips[CHIP_COUNT][CELL_COUNT];

static unsigned get_random(unsigned upper_bound) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(state >> 33) % upper_bound;
}

static void make_chips(void) {
    for (int probe = 0; probe < PROBE_COUNT; probe++) {
        true_background[probe] = 40;
        for (int i = 0; i < PROBE_LENGTH; i++) {
            unsigned base = get_random(4);
            bases[probe][i] = "ATGC"[base];
            true_background[probe] *= base < 2 ? 1 : 1.15;
        }
        sprintf(set_names[probe], "s%d", probe / SET_SIZE);
        sequences[probe] = bases[probe];
        sets[probe] = set_names[probe];
        xs[probe] = probe % COLUMN_COUNT;
        ys[probe] = probe / COLUMN_COUNT * 2;
        for (int chip = 0; chip < CHIP_COUNT; chip++) {
            double *pm = &chips[chip][ys[probe] * COLUMN_COUNT + xs[probe]];
            pm[0] = true_background[probe] * (1 + get_random(100) / 100.0);
            pm[COLUMN_COUNT] = true_background[probe] * (0.95 + get_random(100) / 1000.0);
        }
    }
}

static void put_column(psaa_job job, const char *table, const char *name, psaa_type type, const void *values, int64_t length) {
    psaa_column column = {table, name, type, values, length};
    CHECK(psaa_put(job, &column) == PSAA_OK);
}

static psaa_job create_chip_job(void) {
    psaa_job job = psaa_new();
    CHECK(psaa_set(job, "model", "nm") == PSAA_OK);
    put_column(job, "probes", "probeset", PSAA_TEXT, sets, PROBE_COUNT);
    put_column(job, "probes", "x", PSAA_INTS, xs, PROBE_COUNT);
    put_column(job, "probes", "y", PSAA_INTS, ys, PROBE_COUNT);
    put_column(job, "probes", "sequence", PSAA_TEXT, sequences, PROBE_COUNT);
    put_column(job, "chips", "name", PSAA_TEXT, chip_names, CHIP_COUNT);
    return job;
}

static void check_folding(void) {
    const char *hairpin = "GGGGCCAAAAGGCCCCTTATTATAT";
    psaa_job job = psaa_new();
    put_column(job, "sequences", "sequence", PSAA_TEXT, &hairpin, 1);
    CHECK(psaa_start(job, "fold") == PSAA_OK);
    CHECK(psaa_wait(job, -1, NULL) == PSAA_OK);
    CHECK(*(const double *)psaa_find(job, "folds", "dG")->values < -3);
    CHECK(strcmp(*(const char *const *)psaa_find(job, "folds", "structure")->values, "((((((....)))))).........") == 0);
    CHECK(psaa_find(job, "folds", "absent") == NULL);
    CHECK(strcmp(psaa_message(job), "") == 0);
    psaa_free(job);
}

static double background[CHIP_COUNT][PROBE_COUNT], log_sd[CHIP_COUNT][PROBE_COUNT];

static void check_buffers_set_in_advance(void) {
    psaa_job job = create_chip_job();
    psaa_state state;
    CHECK(psaa_lend(job, "chips", (double *)chips, CELL_COUNT, CHIP_COUNT) == PSAA_OK);
    CHECK(psaa_lend(job, "values", (double *)background, PROBE_COUNT, CHIP_COUNT) == PSAA_OK);
    CHECK(psaa_lend(job, "spread", (double *)log_sd, PROBE_COUNT, CHIP_COUNT) == PSAA_OK);
    CHECK(psaa_start(job, "background") == PSAA_OK);
    CHECK(psaa_wait(job, -1, &state) == PSAA_OK);
    CHECK(strcmp(state.stage, "chips") == 0 && state.done == CHIP_COUNT && state.total == CHIP_COUNT);
    for (int probe = 0; probe < PROBE_COUNT; probe++) {
        CHECK(fabs(log(background[CHIP_COUNT - 1][probe] / true_background[probe])) < 0.1);
    }
    CHECK(psaa_find(job, "fits", "r2_mm")->length == CHIP_COUNT);
    psaa_free(job);
}

static void check_buffers_set_on_request(void) {
    static double chunk[CELL_COUNT], values[CHIP_COUNT][PROBE_COUNT], unused[CHIP_COUNT][PROBE_COUNT];
    psaa_job job = create_chip_job();
    psaa_state state;
    psaa_status status;
    CHECK(psaa_start(job, "background") == PSAA_OK);
    while ((status = psaa_wait(job, -1, &state)) == PSAA_NEEDS_MATRIX) {
        if (strcmp(state.matrix, "chips") == 0) {
            memcpy(chunk, chips[state.first_column], sizeof chunk);
            CHECK(psaa_lend(job, "chips", chunk, CELL_COUNT, 1) == PSAA_OK);
        } else {
            CHECK(state.rows == PROBE_COUNT && state.columns == CHIP_COUNT);
            double *matrix = (double *)(strcmp(state.matrix, "values") == 0 ? values : unused);
            CHECK(psaa_lend(job, state.matrix, matrix, state.rows, state.columns) == PSAA_OK);
        }
    }
    CHECK(status == PSAA_OK);
    CHECK(memcmp(values, background, sizeof values) == 0);
    psaa_free(job);
}

static void check_cancellation(void) {
    psaa_job job = create_chip_job();
    CHECK(psaa_start(job, "fit") == PSAA_OK);
    CHECK(psaa_wait(job, -1, NULL) == PSAA_NEEDS_MATRIX);
    psaa_cancel(job);
    CHECK(psaa_wait(job, -1, NULL) == PSAA_CANCELLED);
    CHECK(psaa_result(job, 0) == NULL);
    psaa_free(job);

    job = create_chip_job();
    CHECK(psaa_start(job, "fit") == PSAA_OK);
    psaa_free(job);
}

static void expect_failure(psaa_job job, const char *task, psaa_status expected, const char *expected_message) {
    psaa_status status = psaa_start(job, task);
    if (status == PSAA_OK) {
        status = psaa_wait(job, -1, NULL);
    }
    if (status != expected || strstr(psaa_message(job), expected_message) == NULL) {
        fprintf(stderr, "status %d, \"%s\"; expected %d, \"%s\"\n", status, psaa_message(job), expected, expected_message);
        exit(1);
    }
    psaa_free(job);
}

static void check_failures(void) {
    expect_failure(psaa_new(), "unknown", PSAA_BAD_REQUEST, "no task \"unknown\"");

    psaa_job job = psaa_new();
    psaa_set(job, "sodium", "invalid");
    expect_failure(job, "fold", PSAA_BAD_REQUEST, "sodium");

    const char *path = "no-such.CEL";
    job = psaa_new();
    put_column(job, "files", "path", PSAA_TEXT, &path, 1);
    expect_failure(job, "fit", PSAA_BAD_INPUT, path);

    job = create_chip_job();
    psaa_lend(job, "chips", (double *)chips, 25, CHIP_COUNT);
    expect_failure(job, "fit", PSAA_WRONG_CHIP, "off a chip");

    job = create_chip_job();
    psaa_lend(job, "chips", (double *)chips, CELL_COUNT, CHIP_COUNT);
    psaa_lend(job, "values", (double *)background, 7, CHIP_COUNT);
    expect_failure(job, "correct", PSAA_BAD_REQUEST, "has 7 rows");

    /* That job has been freed. */
    CHECK(psaa_wait(job, 0, NULL) == PSAA_BAD_REQUEST && psaa_result(job, 0) == NULL);
    psaa_free(job);

    job = psaa_new();
    CHECK(psaa_wait(job, -1, NULL) == PSAA_BAD_REQUEST);
    CHECK(psaa_put(job, NULL) == PSAA_BAD_REQUEST);
    CHECK(psaa_lend(job, "chips", NULL, 1, 1) == PSAA_BAD_REQUEST);
    psaa_free(job);
}

#ifdef _WIN32
static void check_process_lifecycle(void) {
    HMODULE module = GetModuleHandleA("libpsaa.dll");
    CHECK(module != NULL && FreeLibrary(module));
    CHECK(GetModuleHandleA("libpsaa.dll") == module);
    check_folding();
}
#else
static void handle_sigchld(int number) { (void)number; }

static void check_process_lifecycle(void) {
    struct sigaction action = {.sa_handler = handle_sigchld, .sa_flags = SA_RESTART};
    CHECK(sigaction(SIGCHLD, &action, NULL) == 0);
    int status;
    pid_t child = fork();
    if (child == 0) {
        _exit(psaa_new() != 0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == handle_sigchld && action.sa_flags & SA_ONSTACK);
}
#endif

int main(void) {
    CHECK(psaa_abi_version() == PSAA_ABI_VERSION);
    make_chips();
    check_folding();
    check_buffers_set_in_advance();
    check_buffers_set_on_request();
    check_cancellation();
    check_failures();
    check_process_lifecycle();
    puts("ok");
    return 0;
}
