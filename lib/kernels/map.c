// Batch norm fused with its rectifier and a 2 x 2 max pool, and plain pools. Each loop takes one
// vector of channels through a strip that stays in the cache.
#include "kernels/vector.h"

// One output pixel and the one or four inputs behind it.
typedef struct {
    Vector in[4], normal[4], top;
    size_t at[4];
} Cell;

// A strip is read in several passes of which only the first would wait for memory, so each step
// of each pass fetches its share of the next strip.
INLINE void fetch_ahead(const Strip *strip, size_t inputs, size_t pixel, size_t channel) {
    const float *ahead =
        strip->in + ((strip->channels + channel) * strip->count + pixel * LANES) * inputs;
    UNROLLED for (size_t i = 0; i < inputs * LANES; i += 16) {
        __builtin_prefetch(ahead + i, 0, 2);
    }
}

INLINE Cell load_cell(const Strip *strip, size_t inputs, size_t pixel, size_t channel, size_t lanes,
                      Vector scale, Vector shift) {
    Cell cell;
    const size_t first = pixel * (inputs > 1 ? 2 : 1) * strip->in_stride + channel;
    UNROLLED for (size_t i = 0; i < inputs; i++) {
        cell.at[i] = first + i / 2 * strip->pool_stride + i % 2 * strip->in_stride;
        cell.in[i] = load(strip->in + cell.at[i], lanes);
        cell.normal[i] = multiply_add(cell.in[i], scale, shift);
        cell.top = i == 0 ? cell.normal[0] : maximum(cell.top, cell.normal[i]);
    }
    return cell;
}

INLINE Vector unrectified(const Cell *cell, float slope, Vector gradient) {
    return choose(cell->top > 0, gradient, gradient * slope);
}

INLINE void normalize_cells(Strip strip, size_t inputs, float *out) {
    EACH_VECTOR(strip.channels, {
        const Vector scale = load(strip.scales + at, lanes), shift = load(strip.shifts + at, lanes);
        for (size_t i = 0; i < strip.count; i++) {
            fetch_ahead(&strip, inputs, i, at);
            const Cell cell = load_cell(&strip, inputs, i, at, lanes, scale, shift);
            store(out + i * strip.channels + at, rectify(cell.top, splat(strip.slope)), lanes);
        }
    });
}

// Pixel by pixel, for a wide input that is not in the cache.
INLINE void normalize_pixels(Strip strip, float *out) {
    for (size_t i = 0; i < strip.count; i++, out += strip.channels) {
        EACH_VECTOR(strip.channels, {
            const Cell cell = load_cell(&strip, 1, i, at, lanes, load(strip.scales + at, lanes),
                                        load(strip.shifts + at, lanes));
            store(out + at, rectify(cell.top, splat(strip.slope)), lanes);
        });
    }
}

static void normalize(const Strip *strip, float *out) {
    if (strip->pool_stride > 0) {
        normalize_cells(*strip, 4, out);
    } else {
        normalize_pixels(*strip, out);
    }
}

static void moments(const Strip *strip, const float *centres, float *sums) {
    EACH_VECTOR(strip->channels, {
        const Vector centre = load(centres + at, lanes);
        Vector sum = splat(0), squares = splat(0);
        for (size_t i = 0; i < strip->count; i++) {
            fetch_ahead(strip, 1, i, at);
            const Vector value = load(strip->in + i * strip->in_stride + at, lanes) - centre;
            sum += value;
            squares += value * value;
        }
        store(sums + at, sum, lanes);
        store(sums + strip->channels + at, squares, lanes);
    });
}

// Of equal maxima, the first takes the gradient.
INLINE Vector winning_input(const Cell *cell, size_t inputs) {
    Vector winner = cell->in[inputs - 1];
    UNROLLED for (size_t i = inputs - 1; i > 0; i--) {
        winner = choose(cell->normal[i - 1] == cell->top, cell->in[i - 1], winner);
    }
    return winner;
}

INLINE void sum_gradients(Strip strip, size_t inputs, const float *gradient, const float *centres,
                          float *sums) {
    EACH_VECTOR(strip.channels, {
        const Vector scale = load(strip.scales + at, lanes), shift = load(strip.shifts + at, lanes);
        const Vector centre = load(centres + at, lanes);
        Vector sum = splat(0), products = splat(0);
        for (size_t i = 0; i < strip.count; i++) {
            fetch_ahead(&strip, inputs, i, at);
            const Cell cell = load_cell(&strip, inputs, i, at, lanes, scale, shift);
            const Vector g =
                unrectified(&cell, strip.slope, load(gradient + i * strip.channels + at, lanes));
            sum += g;
            products += g * (winning_input(&cell, inputs) - centre);
        }
        store(sums + at, sum, lanes);
        store(sums + strip.channels + at, products, lanes);
    });
}

static void gradient_moments(const Strip *strip, const float *gradient, const float *centres,
                             float *sums) {
    if (strip->pool_stride > 0) {
        sum_gradients(*strip, 4, gradient, centres, sums);
    } else {
        sum_gradients(*strip, 1, gradient, centres, sums);
    }
}

INLINE void spread_gradient(const Cell *cell, size_t inputs, Vector unspent, Vector gain,
                            Vector offset, float *out, size_t lanes) {
    UNROLLED for (size_t i = 0; i < inputs; i++) {
        const Mask wins = cell->normal[i] == cell->top;
        const Vector own = i + 1 == inputs ? unspent : (Vector)(wins & (Mask)unspent);
        unspent = (Vector)(~wins & (Mask)unspent);
        store(out + cell->at[i], multiply_add(cell->in[i], gain, offset) + own, lanes);
    }
}

INLINE void unnormalize_cells(Strip strip, size_t inputs, const float *gradient, const float *gains,
                              const float *offsets, float *out) {
    EACH_VECTOR(strip.channels, {
        const Vector scale = load(strip.scales + at, lanes), shift = load(strip.shifts + at, lanes);
        const Vector gain = load(gains + at, lanes), offset = load(offsets + at, lanes);
        for (size_t i = 0; i < strip.count; i++) {
            fetch_ahead(&strip, inputs, i, at);
            const Cell cell = load_cell(&strip, inputs, i, at, lanes, scale, shift);
            const Vector g = gradient ? load(gradient + i * strip.channels + at, lanes) : splat(0);
            spread_gradient(&cell, inputs, unrectified(&cell, strip.slope, g) * scale, gain, offset,
                            out, lanes);
        }
    });
}

static void unnormalize(const Strip *strip, const float *gradient, const float *gains,
                        const float *offsets, float *out) {
    if (strip->pool_stride > 0) {
        unnormalize_cells(*strip, 4, gradient, gains, offsets, out);
    } else {
        unnormalize_cells(*strip, 1, gradient, gains, offsets, out);
    }
}

INLINE Vector pool_vector(const float *corner, const Patch *patch, size_t rows, size_t columns,
                          bool sums, size_t lanes) {
    Vector result = splat(sums ? 0 : -INFINITY);
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++) {
            const Vector value =
                load(corner + y * patch->row_stride + x * patch->pixel_stride, lanes);
            result = sums ? result + value : maximum(result, value);
        }
    }
    return result;
}

INLINE void pool_pixel(const float *corner, const Patch *patch, size_t rows, size_t columns,
                       float scale, float *out) {
    EACH_VECTOR(patch->channels, {
        const Vector pooled = pool_vector(corner + at, patch, rows, columns, scale != 0, lanes);
        store(out + at, scale != 0 ? pooled * scale : pooled, lanes);
    });
}

static void pool(const float *map, const Patch *patch, float scale, size_t count, size_t step,
                 float *out, size_t out_stride) {
    const Patch own = *patch;
    const size_t rows = own.bottom - own.top, columns = own.right - own.left;
    const float *corner =
        map + (own.origin + own.top * own.row_stride + own.left * own.pixel_stride);
    for (size_t i = 0; i < count; i++) {
        if (scale == 0 && rows == 2 && columns == 2) { // the usual windows get unrolled
            pool_pixel(corner + i * step, &own, 2, 2, 0, out + i * out_stride);
        } else if (scale == 0 && rows == 3 && columns == 3) {
            pool_pixel(corner + i * step, &own, 3, 3, 0, out + i * out_stride);
        } else {
            pool_pixel(corner + i * step, &own, rows, columns, scale, out + i * out_stride);
        }
    }
}

const MapKernels FOR_THIS_ISA(map_kernels) = {normalize, moments, gradient_moments, unnormalize,
                                              pool};
