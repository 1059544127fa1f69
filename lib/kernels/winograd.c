// The transforms of Winograd's F(4 x 4, 3 x 3) at the points 0, 1, -1, 2, -2 and infinity (Lavin
// and Gray, 2016). Each applies one small matrix along the rows and then along the columns.
#include "kernels/vector.h"

enum { SIDE = 6 };

typedef void Line(const Vector *in, Vector *out);

INLINE void input_line(const Vector *d, Vector *out) { // B^T
    const Vector even1 = d[4] - 4 * d[2], odd1 = d[3] - 4 * d[1];
    const Vector even2 = d[4] - d[2], odd2 = d[3] - d[1];
    out[0] = 4 * (d[0] - d[2]) + even2;
    out[1] = even1 + odd1;
    out[2] = even1 - odd1;
    out[3] = even2 + 2 * odd2;
    out[4] = even2 - 2 * odd2;
    out[5] = (d[5] - d[3]) - 4 * odd2;
}

INLINE void filter_line(const Vector *g, Vector *out) { // G
    const Vector even1 = (g[0] + g[2]) * (-1.F / 6), even2 = g[0] * (1.F / 24) + g[2] * (1.F / 6);
    out[0] = g[0] * 0.25F;
    out[1] = even1 - g[1] * (1.F / 6);
    out[2] = even1 + g[1] * (1.F / 6);
    out[3] = even2 + g[1] * (1.F / 12);
    out[4] = even2 - g[1] * (1.F / 12);
    out[5] = g[2];
}

INLINE void output_line(const Vector *m, Vector *out) { // A^T
    const Vector even1 = m[1] + m[2], odd1 = m[1] - m[2], even2 = m[3] + m[4], odd2 = m[3] - m[4];
    out[0] = m[0] + even1 + even2;
    out[1] = odd1 + 2 * odd2;
    out[2] = even1 + 4 * even2;
    out[3] = odd1 + 8 * odd2 + m[5];
}

INLINE void gradient_line(const Vector *y, Vector *out) { // A
    const Vector even1 = y[0] + y[2], odd1 = y[1] + y[3];
    const Vector even2 = y[0] + 4 * y[2], odd2 = y[1] + 4 * y[3];
    out[0] = y[0];
    out[1] = even1 + odd1;
    out[2] = even1 - odd1;
    out[3] = even2 + 2 * odd2;
    out[4] = even2 - 2 * odd2;
    out[5] = y[3];
}

INLINE void filter_gradient_line(const Vector *u, Vector *out) { // G^T
    const Vector even1 = (u[1] + u[2]) * (-1.F / 6), even2 = u[3] + u[4];
    out[0] = u[0] * 0.25F + even1 + even2 * (1.F / 24);
    out[1] = (u[2] - u[1]) * (1.F / 6) + (u[3] - u[4]) * (1.F / 12);
    out[2] = even1 + even2 * (1.F / 6) + u[5];
}

INLINE bool is_whole(const Patch *patch, size_t side) {
    return patch->top == 0 && patch->left == 0 && patch->bottom >= side && patch->right >= side;
}

INLINE void expand_vector(Line *line, size_t side, bool whole, const float *map, const Patch *patch,
                          size_t lanes, float *to, size_t stride) {
    Vector half[SIDE][SIDE], in[SIDE], out[SIDE];
    ROLLED for (size_t y = 0; y < side; y++) {
        const bool has_row = y >= patch->top && y < patch->bottom;
        const size_t row = patch->origin + y * patch->row_stride;
        UNROLLED for (size_t x = 0; x < side; x++) {
            in[x] = whole || (has_row && x >= patch->left && x < patch->right)
                        ? load(map + (row + x * patch->pixel_stride), lanes)
                        : splat(0);
        }
        line(in, out);
        UNROLLED for (size_t x = 0; x < SIDE; x++) {
            half[x][y] = out[x];
        }
    }
    ROLLED for (size_t x = 0; x < SIDE; x++, to += SIDE * stride) {
        line(half[x], out);
        UNROLLED for (size_t y = 0; y < SIDE; y++) {
            store(to + y * stride, out[y], LANES);
        }
    }
}

INLINE void expand(Line *line, size_t side, const float *map, Patch patch, float *to, size_t stride,
                   size_t panel_stride) {
    const bool whole = is_whole(&patch, side);
    EACH_VECTOR(patch.channels, {
        float *column = to + at / PANEL_WIDTH * panel_stride + at % PANEL_WIDTH;
        if (whole) {
            expand_vector(line, side, true, map + at, &patch, lanes, column, stride);
        } else {
            expand_vector(line, side, false, map + at, &patch, lanes, column, stride);
        }
    });
}

static void expand_input(const float *map, const Patch *patch, float *to, size_t stride,
                         size_t panel_stride) {
    expand(input_line, 6, map, *patch, to, stride, panel_stride);
}

static void expand_filter(const float *map, const Patch *patch, float *to, size_t stride,
                          size_t panel_stride) {
    expand(filter_line, 3, map, *patch, to, stride, panel_stride);
}

static void expand_gradient(const float *map, const Patch *patch, float *to, size_t stride,
                            size_t panel_stride) {
    expand(gradient_line, 4, map, *patch, to, stride, panel_stride);
}

INLINE void contract(Line *line, size_t side, const float *from, size_t stride,
                     Vector result[4][4]) {
    Vector half[4][SIDE], in[SIDE], out[4];
    ROLLED for (size_t x = 0; x < SIDE; x++, from += SIDE * stride) {
        UNROLLED for (size_t y = 0; y < SIDE; y++) {
            in[y] = load(from + y * stride, LANES);
        }
        line(in, out);
        UNROLLED for (size_t y = 0; y < side; y++) {
            half[y][x] = out[y];
        }
    }
    UNROLLED for (size_t y = 0; y < side; y++) {
        line(half[y], result[y]);
    }
}

INLINE void store_pixel(float *map, const Patch *patch, size_t y, size_t x, Vector value,
                        size_t lanes) {
    if (y < patch->bottom && x < patch->right) {
        store(map + patch->origin + y * patch->row_stride + x * patch->pixel_stride, value, lanes);
    }
}

INLINE void finish_output(Vector tile[4][4], bool pools, Vector bias, float slope, float *map,
                          const Patch *patch, size_t lanes) {
    const size_t side = pools ? 2 : 4;
    UNROLLED for (size_t i = 0; i < side * side; i++) {
        const size_t y = i / side, x = i % side;
        Vector value = tile[y][x];
        if (pools) {
            value = maximum(maximum(tile[2 * y][2 * x], tile[2 * y][2 * x + 1]),
                            maximum(tile[2 * y + 1][2 * x], tile[2 * y + 1][2 * x + 1]));
        }
        store_pixel(map, patch, y, x, rectify(value + bias, splat(slope)), lanes);
    }
}

static void contract_output(const float *from, size_t stride, const float *bias, float slope,
                            bool pools, float *map, const Patch *patch) {
    const Patch own = *patch;
    EACH_VECTOR(own.channels, {
        Vector tile[4][4];
        contract(output_line, 4, from + at, stride, tile);
        const Vector shift = bias ? load(bias + at, lanes) : splat(0);
        if (pools) {
            finish_output(tile, true, shift, slope, map + at, &own, lanes);
        } else {
            finish_output(tile, false, shift, slope, map + at, &own, lanes);
        }
    });
}

static void contract_filter(const float *from, size_t stride, float *map, const Patch *patch) {
    EACH_VECTOR(patch->channels, {
        Vector tile[4][4];
        contract(filter_gradient_line, 3, from + at, stride, tile);
        for (size_t i = 0; i < 9; i++) {
            store_pixel(map + at, patch, i / 3, i % 3, tile[i / 3][i % 3], lanes);
        }
    });
}

const WinogradKernels FOR_THIS_ISA(winograd_kernels) = {
    expand_input, expand_filter, expand_gradient, contract_output, contract_filter};
