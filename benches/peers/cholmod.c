/* CHOLMOD's side of the comparisons. Each task prints one line of JSON.
 *
 *   cholmod factorise MATRIX.mtx REPEATS   milliseconds, in the best of its orderings
 *   cholmod flops MATRIX.mtx ORDER         flops with no padding, in METIS's order and in the given one
 */
#include <cholmod.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_REPEATS = 100 };

static cholmod_common common;

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "cholmod: cannot %s\n", what);
        exit(1);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void factorise(cholmod_sparse *matrix, int repeats) {
    require(0 < repeats && repeats <= MOST_REPEATS, "repeat that often");
    common.supernodal = CHOLMOD_SUPERNODAL;
    common.nmethods = 3;
    common.method[0].ordering = CHOLMOD_AMD;
    common.method[1].ordering = CHOLMOD_METIS;
    common.method[2].ordering = CHOLMOD_NESDIS;
    double start = milliseconds();
    cholmod_factor *factor = cholmod_analyze(matrix, &common);
    double analysis = milliseconds() - start, factorisations[MOST_REPEATS], solves[MOST_REPEATS], sum = 0;
    require(factor && cholmod_factorize(matrix, factor, &common), "factorise");

    cholmod_dense *right = cholmod_ones(matrix->nrow, 1, CHOLMOD_REAL, &common);
    cholmod_dense *solution = NULL, *scratch[2] = {NULL, NULL};
    for (int repeat = 0; repeat < repeats; repeat++) {
        start = milliseconds();
        cholmod_factorize(matrix, factor, &common);
        factorisations[repeat] = milliseconds() - start;
        start = milliseconds();
        cholmod_solve2(CHOLMOD_A, factor, right, NULL, &solution, NULL, scratch, scratch + 1, &common);
        solves[repeat] = milliseconds() - start;
        require(common.status == CHOLMOD_OK, "solve");
    }
    for (size_t row = 0; row < matrix->nrow; row++) sum += ((double *)solution->x)[row];
    printf("{\"analysis\": %g, \"factorisation\": %g, \"solve\": %g, \"sum\": %.17g}\n", analysis,
           median(factorisations, repeats), median(solves, repeats), sum);
}

static double flops(cholmod_sparse *matrix, int *order) {
    common.nmethods = 1;
    common.method[0].ordering = order ? CHOLMOD_GIVEN : CHOLMOD_METIS;
    require(cholmod_analyze_p(matrix, order, NULL, 0, &common) != NULL, "analyse");
    return common.fl;
}

static void compare_orders(cholmod_sparse *matrix, const char *path) {
    FILE *file = fopen(path, "r");
    int *order = calloc(matrix->nrow, sizeof *order);
    require(file && order, "open the order");
    for (size_t row = 0; row < matrix->nrow; row++) require(fscanf(file, "%d", order + row) == 1, "read the order");
    printf("{\"metis\": %g, \"given\": %g}\n", flops(matrix, NULL), flops(matrix, order));
}

int main(int count, char **words) {
    require(count == 4 && cholmod_start(&common), "start without a task, a matrix and an argument");
    FILE *file = fopen(words[2], "r");
    cholmod_sparse *matrix = file ? cholmod_read_sparse(file, &common) : NULL;
    require(matrix != NULL, "read the matrix");
    if (strcmp(words[1], "flops") == 0) {
        compare_orders(matrix, words[3]);
    } else {
        factorise(matrix, atoi(words[3]));
    }
    return 0;
}
