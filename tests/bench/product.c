// Times the matrix product beside OpenBLAS's, on the shapes that the toolkit meets.
// RSSIKIT_THREADS=1 OPENBLAS_NUM_THREADS=1 compares single cores.
#include "../unit/tensors.h"
#include "stopwatch.h"

#include "math/matrix.h"
#include "math/threads.h"

#include <cblas.h>
#include <stdio.h>

typedef struct {
    const char *name;
    size_t rows, depth, columns;
    bool transposes_a, transposes_b;
} Job;

static const Job jobs[] = {
    {"classic MLP, forward", 32, 64, 64, false, false},
    {"classic MLP, weight gradient", 64, 32, 64, true, false},
    {"classic MLP, input gradient", 32, 64, 64, false, true},
    {"wide MLP, forward", 256, 256, 400, false, false},
    {"wide MLP, weight gradient", 256, 256, 400, true, false},
    {"wide MLP, input gradient", 256, 400, 256, false, true},
    {"first CNN layer", 65536, 27, 8, false, false},
    {"Winograd position of VGG", 49, 512, 512, false, false},
    {"k-means distances", 100000, 50, 32, false, true},
    {"Gram matrix of features", 108, 25088, 108, false, true},
    {"large square", 1024, 1024, 1024, false, false},
};

static void ours(void *product) {
    matrix_multiply(product);
}

static void openblas(void *context) {
    const Product *p = context;
    cblas_sgemm(CblasRowMajor, p->a.column_stride > 1 ? CblasTrans : CblasNoTrans,
                p->b.column_stride > 1 ? CblasTrans : CblasNoTrans, (int)p->rows, (int)p->columns,
                (int)p->depth, 1, p->a.values, (int)(p->a.row_stride * p->a.column_stride),
                p->b.values, (int)(p->b.row_stride * p->b.column_stride), 0, p->c, (int)p->columns);
}

static double gigaflops(const Job *job, void (*multiply)(void *)) {
    float *tensors[] = {random_floats(job->rows * job->depth),
                        random_floats(job->depth * job->columns),
                        allocate_aligned(job->rows * job->columns, sizeof(float))};
    Product product = {job->rows,
                       job->depth,
                       job->columns,
                       job->transposes_a ? matrix_transposed(tensors[0], job->rows)
                                         : matrix_of(tensors[0], job->depth),
                       job->transposes_b ? matrix_transposed(tensors[1], job->depth)
                                         : matrix_of(tensors[1], job->columns),
                       .c = tensors[2]};
    const double seconds = seconds_per_call(multiply, &product, 0.05);
    free_each(tensors, COUNT_OF(tensors));
    return 2e-9 * (double)(job->rows * job->depth * job->columns) / seconds;
}

int main(void) {
    // All of ours come first, since OpenBLAS's threads go on spinning after each of its calls.
    double own[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        own[i] = gigaflops(&jobs[i], ours);
    }
    printf("GFLOP/s with %s on %zu threads\n%-30s %22s %7s %9s %6s\n", kernels->name,
           thread_count(), "product", "rows x depth x columns", "ours", "OpenBLAS", "ratio");
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const double peer = gigaflops(&jobs[i], openblas);
        printf("%-30s %7zu x %5zu x %4zu %7.1f %9.1f %6.2f\n", jobs[i].name, jobs[i].rows,
               jobs[i].depth, jobs[i].columns, own[i], peer, own[i] / peer);
    }
    return 0;
}
