// The LAPACK routines in use. Only a program that calls these links OpenBLAS.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Call this first in main(). OpenBLAS starts threads as it loads, which spin and take the cores
// from ours, so the program is started again with them turned off.
void lapack_without_threads(char **argv);

// Replaces a symmetric matrix by its eigenvectors, one in each row. The values ascend.
bool symmetric_eigen(double *matrix, size_t side, double *values);

// Replaces the rows by orthonormal ones that span the same space. `count` is at most `width`.
void orthonormalise_rows(float *rows, size_t count, size_t width);
