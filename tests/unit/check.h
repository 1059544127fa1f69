// Checks for unit tests. Each test is a program whose main ends in `return check_status();`.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

static int checks_made, checks_failed;

static inline bool check_that(bool holds, const char *claim, const char *file, int line) {
    checks_made++;
    if (!holds && checks_failed++ < 20) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
    }
    return holds;
}

static inline bool check_near(double got, double wanted, double tolerance, const char *file,
                              int line) {
    char claim[96];
    const bool holds = fabs(got - wanted) <= tolerance;
    if (!holds) {
        snprintf(claim, sizeof claim, "%.9g is within %g of %.9g", got, tolerance, wanted);
    }
    return check_that(holds, holds ? "" : claim, file, line);
}

#define CHECK(claim) check_that(claim, #claim, __FILE__, __LINE__)
#define CHECK_NEAR(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)

static inline int check_status(void) {
    return checks_failed > 0 || checks_made == 0;
}
