// The register-blocked matrix product.
#include "kernels/vector.h"

enum { RAGGED_ROWS = 8 * TILE_ROWS, SPARSE_PANELS = 4 };

// `rows` and `vectors` are constants wherever a tile's functions are inlined, so the
// sums stay in registers.
typedef struct {
    size_t rows, vectors;
    const char *ahead; // each step of the depth fetches `pace` more bytes from here, unless 0
    size_t pace;
    const float *a[TILE_ROWS], *b;
    Vector sums[TILE_ROWS][TILE_VECTORS];
} Tile;

INLINE void start_tile(Tile *tile, const Block *block, size_t row) {
    UNROLLED for (size_t r = 0; r < tile->rows; r++) {
        tile->a[r] = block->a + (block->row_offsets ? block->row_offsets[row + r]
                                                    : (row + r) * block->row_stride);
        UNROLLED for (size_t v = 0; v < tile->vectors; v++) {
            tile->sums[r][v] = block->bias ? load(block->bias + v * LANES, LANES) : splat(0);
        }
    }
    if (block->start != NULL) {
        const float *start = block->start + row * block->start_stride;
        UNROLLED for (size_t r = 0; r < tile->rows; r++, start += block->start_stride) {
            UNROLLED for (size_t v = 0; v < tile->vectors; v++) {
                tile->sums[r][v] += load(start + v * LANES, LANES);
            }
        }
    }
    tile->b = block->b;
}

INLINE void add_step(Tile *tile, size_t at, size_t b_stride) {
    Vector right[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < tile->vectors; v++) {
        right[v] = load(tile->b + v * LANES, LANES);
    }
    tile->b += b_stride;
    if (tile->pace > 0) {
        __builtin_prefetch(tile->ahead, 0, 2);
        tile->ahead += tile->pace;
    }
    UNROLLED for (size_t r = 0; r < tile->rows; r++) {
        const Vector left = splat(tile->a[r][at]);
        UNROLLED for (size_t v = 0; v < tile->vectors; v++) {
            tile->sums[r][v] = multiply_add(left, right[v], tile->sums[r][v]);
        }
    }
}

INLINE void finish_tile(Tile *tile, const Block *block, size_t row) {
    const bool rectifies = block->slope != 1;
    const Vector slope = splat(block->slope);
    const size_t c_stride = block->c_stride;
    float *c = block->c + row * c_stride;
    UNROLLED for (size_t r = 0; r < tile->rows; r++, c += c_stride) {
        UNROLLED for (size_t v = 0; v < tile->vectors; v++) {
            const Vector sum = tile->sums[r][v];
            store(c + v * LANES, rectifies ? rectify(sum, slope) : sum, LANES);
        }
    }
}

// Each row of the block fetches `share` 256ths of a byte of the next panel for each step.
INLINE void multiply_tile(const Block *block, size_t row, size_t rows, size_t vectors,
                          size_t share) {
    const size_t step = block->step, b_stride = block->b_stride;
    Tile tile;
    tile.rows = rows;
    tile.vectors = vectors;
    tile.ahead = (const char *)(block->b + block->panel_stride) +
                 row * share * block->runs * block->run_length / 256;
    tile.pace = (rows * share + 255) / 256;
    start_tile(&tile, block, row);
    for (size_t run = 0; run < block->runs; run++) {
        size_t at = run * block->run_stride;
        for (const size_t end = at + block->run_length * step; at != end; at += step) {
            add_step(&tile, at, b_stride);
        }
    }
    finish_tile(&tile, block, row);
}

INLINE void multiply_rows(const Block *block, size_t vectors, size_t share) {
    // One or two rows alone would wait on each other's sums, so 7 and 8 are cut as 4 + 3 and 4 + 4.
    const size_t odd = block->rows % TILE_ROWS;
    const size_t tiles = block->rows / TILE_ROWS - (block->rows > TILE_ROWS && odd > 0 && odd < 3);
    size_t row = 0;
    for (; row < tiles * TILE_ROWS; row += TILE_ROWS) {
        multiply_tile(block, row, TILE_ROWS, vectors, share);
    }
    for (; block->rows - row >= 4 && block->rows - row != 5; row += 4) {
        multiply_tile(block, row, 4, vectors, share);
    }
    if (block->rows - row == 5) {
        multiply_tile(block, row, 5, vectors, share);
    } else if (block->rows - row == 3) {
        multiply_tile(block, row, 3, vectors, share);
    } else {
        for (; row < block->rows; row++) {
            multiply_tile(block, row, 1, vectors, 0);
        }
    }
}

// Apart, each gets the registers to itself.
#define SEPARATE static __attribute__((noinline))

SEPARATE void multiply_panel(const Block *block) {
    multiply_rows(block, TILE_VECTORS, 0);
}

SEPARATE void multiply_cold_panel(const Block *block) {
    multiply_rows(block, TILE_VECTORS,
                  (uint16_t)(256 * PANEL_WIDTH * sizeof(float) / larger(block->rows, 3)) + 1U);
}

SEPARATE void multiply_pair(const Block *block) {
    multiply_rows(block, 2, 0);
}

SEPARATE void multiply_vector(const Block *block) {
    multiply_rows(block, 1, 0);
}

// Fewer columns than a vector: the rows go through a buffer of whole ones.
static void multiply_ragged(const Block *block, size_t lanes) {
    float buffer[RAGGED_ROWS * LANES], bias[LANES];
    store(bias, block->bias ? load(block->bias, lanes) : splat(0), LANES);
    Block part = *block;
    part.bias = bias;
    part.start = block->start ? buffer : NULL;
    part.c = buffer;
    part.start_stride = part.c_stride = LANES;
    for (size_t row = 0; row < block->rows; row += RAGGED_ROWS) {
        part.rows = smaller(RAGGED_ROWS, block->rows - row);
        if (block->row_offsets != NULL) {
            part.row_offsets = block->row_offsets + row;
        } else {
            part.a = block->a + row * block->row_stride;
        }
        for (size_t r = 0; r < part.rows && block->start != NULL; r++) {
            store(buffer + r * LANES, load(block->start + (row + r) * block->start_stride, lanes),
                  LANES);
        }
        multiply_vector(&part);
        for (size_t r = 0; r < part.rows; r++) {
            store(block->c + (row + r) * block->c_stride, load(buffer + r * LANES, LANES), lanes);
        }
    }
}

INLINE const float *column_of(const Block *block, size_t column) {
    return block->b + column / PANEL_WIDTH * block->panel_stride + column % PANEL_WIDTH;
}

static void multiply(const Block *block) {
    Block part = *block;
    for (size_t column = 0; column < block->columns;) {
        const size_t left = block->columns - column;
        part.b = column_of(block, column);
        part.bias = block->bias ? block->bias + column : NULL;
        part.start = block->start ? block->start + column : NULL;
        part.c = block->c + column;
        if (left >= PANEL_WIDTH) {
            (block->prefetch ? multiply_cold_panel : multiply_panel)(&part);
            column += PANEL_WIDTH;
        } else if (TILE_VECTORS > 2 && left >= 2 * LANES) {
            multiply_pair(&part);
            column += 2 * LANES;
        } else if (left >= LANES) {
            multiply_vector(&part);
            column += LANES;
        } else {
            multiply_ragged(&part, left);
            column += left;
        }
    }
}

INLINE void sparse_span(const Block *block, const uint32_t *nonzero, size_t count, size_t column,
                        size_t vectors, size_t lanes) {
    Vector sums[SPARSE_PANELS * TILE_VECTORS];
    const float *b = column_of(block, column);
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        sums[v] = block->bias ? load(block->bias + column + v * LANES, lanes) : splat(0);
    }
    for (size_t i = 0; i < count; i++) {
        const Vector left = splat(block->a[nonzero[i]]);
        const float *row = b + nonzero[i] * block->b_stride;
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const float *right =
                row + v / TILE_VECTORS * block->panel_stride + v % TILE_VECTORS * LANES;
            sums[v] = multiply_add(left, load(right, lanes), sums[v]);
        }
    }
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        store(block->c + column + v * LANES, rectify(sums[v], splat(block->slope)), lanes);
    }
}

static void multiply_sparse(const Block *block, const uint32_t *nonzero, size_t count) {
    size_t column = 0;
    for (; column + SPARSE_PANELS * PANEL_WIDTH <= block->columns;
         column += SPARSE_PANELS * PANEL_WIDTH) {
        sparse_span(block, nonzero, count, column, SPARSE_PANELS * TILE_VECTORS, LANES);
    }
    for (; column + PANEL_WIDTH <= block->columns; column += PANEL_WIDTH) {
        sparse_span(block, nonzero, count, column, TILE_VECTORS, LANES);
    }
    EACH_VECTOR(block->columns - column, sparse_span(block, nonzero, count, column + at, 1, lanes));
}

static size_t find_nonzero(const float *values, size_t count, uint32_t *indexes) {
    size_t found = 0;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t bits = 0;
        EACH_VECTOR(smaller(64, count - first),
                    bits |= (uint64_t)nonzero_lanes(load(values + first + at, lanes)) << at);
        for (; bits != 0; bits &= bits - 1) {
            indexes[found++] = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return found;
}

typedef float Quad __attribute__((vector_size(16), aligned(4)));

INLINE void transpose_quads(const float *from, size_t from_stride, float *to, size_t to_stride) {
    Quad in[4], mixed[4];
    UNROLLED for (size_t i = 0; i < 4; i++) {
        in[i] = *(const Quad *)(from + i * from_stride);
    }
    UNROLLED for (size_t i = 0; i < 2; i++) {
        const Quad a = in[i], b = in[i + 2];
        mixed[i] = (Quad){a[0], b[0], a[1], b[1]};
        mixed[i + 2] = (Quad){a[2], b[2], a[3], b[3]};
    }
    UNROLLED for (size_t i = 0; i < 4; i += 2) {
        const Quad a = mixed[i], b = mixed[i + 1];
        *(Quad *)(to + i * to_stride) = (Quad){a[0], b[0], a[1], b[1]};
        *(Quad *)(to + (i + 1) * to_stride) = (Quad){a[2], b[2], a[3], b[3]};
    }
}

static void pack(const float *from, size_t depth_stride, size_t column_stride, size_t depth,
                 size_t columns, float *panel, size_t stride) {
    if (column_stride == 1) {
        for (size_t k = 0; k < depth; k++) {
            EACH_VECTOR(columns, store(panel + k * stride + at,
                                       load(from + k * depth_stride + at, lanes), LANES));
        }
        return;
    }
    for (size_t k = 0; k < depth && columns % LANES != 0; k++) {
        store(panel + k * stride + columns / LANES * LANES, splat(0), LANES);
    }
    const size_t quad_depth = depth_stride == 1 ? depth / 4 * 4 : 0, quad_columns = columns / 4 * 4;
    for (size_t j = 0; j < quad_columns; j += 4) {
        for (size_t k = 0; k < quad_depth; k += 4) {
            transpose_quads(from + j * column_stride + k, column_stride, panel + k * stride + j,
                            stride);
        }
    }
    for (size_t j = 0; j < columns; j++) {
        for (size_t k = j < quad_columns ? quad_depth : 0; k < depth; k++) {
            panel[k * stride + j] = from[k * depth_stride + j * column_stride];
        }
    }
}

const ProductKernels FOR_THIS_ISA(product_kernels) = {LANES, PANEL_WIDTH,     multiply,
                                                      pack,  multiply_sparse, find_nonzero};
