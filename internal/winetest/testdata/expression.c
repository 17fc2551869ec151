/* Usage: expression PROBES CEL... Prints the bits of each expression value that the C library computes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "psaa.h"

int main(int argc, char **argv) {
    psaa_job job = psaa_new();
    psaa_column probes = {"annotation", "probes", PSAA_TEXT, argv + 1, 1};
    psaa_column paths = {"files", "path", PSAA_TEXT, argv + 2, argc - 2};
    psaa_put(job, &probes);
    psaa_put(job, &paths);
    psaa_start(job, "expression");

    double *values = NULL;
    int64_t value_count = 0;
    psaa_state state;
    psaa_status status;
    while ((status = psaa_wait(job, -1, &state)) == PSAA_NEEDS_MATRIX) {
        double *matrix = calloc((size_t)(state.rows * state.columns), sizeof *matrix);
        if (strcmp(state.matrix, "values") == 0) {
            values = matrix;
            value_count = state.rows * state.columns;
        }
        psaa_lend(job, state.matrix, matrix, state.rows, state.columns);
    }
    for (int64_t i = 0; i < value_count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        printf("%016" PRIx64 "\n", bits);
    }
    fputs(psaa_message(job), stderr);
    psaa_free(job);
    return (int)status;
}
