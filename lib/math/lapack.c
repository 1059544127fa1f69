#include "math/lapack.h"

#include "base/failure.h"
#include "base/memory.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// OpenBLAS has no header for these. Fortran's columns are our rows.
void dsyevd_(const char *job, const char *triangle, const int *side, double *matrix,
             const int *stride, double *values, double *work, const int *work_size, int *indexes,
             const int *index_count, int *status, size_t job_length, size_t triangle_length);
void sgeqrf_(const int *length, const int *count, float *matrix, const int *stride, float *scales,
             float *work, const int *work_size, int *status);
void sorgqr_(const int *length, const int *count, const int *reflectors, float *matrix,
             const int *stride, const float *scales, float *work, const int *work_size,
             int *status);
void openblas_set_num_threads(int count);

enum { QR_BLOCK = 64 };

void lapack_without_threads(char **argv) {
    const char *threads = getenv("OPENBLAS_NUM_THREADS");
    if ((threads == NULL || strcmp(threads, "1") != 0) &&
        setenv("OPENBLAS_NUM_THREADS", "1", 1) == 0) {
        execv((const char *)getauxval(AT_EXECFN), argv); // NOLINT(performance-no-int-to-ptr)
    }
    openblas_set_num_threads(1); // if that failed, the result still must not depend on the cores
}

bool symmetric_eigen(double *matrix, size_t side, double *values) {
    const int n = (int)side, work_size = 1 + 6 * n + 2 * n * n, index_count = 3 + 5 * n;
    double *work = NEW(double, (size_t)work_size);
    int *indexes = NEW(int, (size_t)index_count), status = 0;
    dsyevd_("V", "L", &n, matrix, &n, values, work, &work_size, indexes, &index_count, &status, 1,
            1);
    free(work);
    free(indexes);
    return status == 0 || fail("the eigenvalues did not converge; scale the features with minmax");
}

void orthonormalise_rows(float *rows, size_t count, size_t width) {
    const int length = (int)width, n = (int)count, work_size = QR_BLOCK * n;
    float *scales = NEW(float, count), *work = NEW(float, (size_t)work_size);
    int status = 0; // reports only bad arguments
    sgeqrf_(&length, &n, rows, &length, scales, work, &work_size, &status);
    sorgqr_(&length, &n, &n, rows, &length, scales, work, &work_size, &status);
    free(scales);
    free(work);
}
