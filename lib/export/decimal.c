#include "export/decimal.h"

#include <math.h>
#include <stdio.h>

enum { DECIMAL_SIZE = 32, SHORT_PLACES = 9 };

static void append_scaled(Buffer *out, bool negative, uint64_t scaled, int places) {
    char digits[DECIMAL_SIZE];
    char *at = digits + sizeof digits;
    for (int place = 0; scaled > 0 || place <= places; place++, scaled /= 10) {
        if (place == places && places > 0) {
            *--at = '.';
        }
        *--at = (char)('0' + scaled % 10);
    }
    if (negative) {
        *--at = '-';
    }
    buffer_append(out, at, (size_t)(digits + sizeof digits - at));
}

// Readings, times and surveyed coordinates have few decimals, and need no printf.
static bool append_short(Buffer *out, double value, int places) {
    const double size = fabs(value);
    for (double tens = places > 0 ? 10 : 1; places <= SHORT_PLACES && size * tens < 0x1p53;
         places++) {
        const int64_t scaled = (int64_t)(size * tens + 0.5);
        if ((double)scaled / tens == size) {
            append_scaled(out, signbit(value), (uint64_t)scaled, places);
            return true;
        }
        tens *= 10;
    }
    return false;
}

void decimal_append(Buffer *out, double value, bool as_real) {
    if (append_short(out, value, as_real)) {
        return;
    }
    char digits[DECIMAL_SIZE];
    const bool is_ordinary = fabs(value) > 1e-4 && fabs(value) < 1e15;
    snprintf(digits, sizeof digits, "%.*g", is_ordinary ? 17 : 15, value);
    if (!is_ordinary && strtod(digits, NULL) != value) {
        snprintf(digits, sizeof digits, "%.17g", value);
    }
    buffer_append_text(out, text_of(digits));
    if (as_real && strpbrk(digits, ".e") == NULL) {
        buffer_append_text(out, text_of(".0"));
    }
}

void decimal_append_float(Buffer *out, float value) {
    char digits[DECIMAL_SIZE];
    if (value == rintf(value)) {
        decimal_append(out, value, signbit(value) && value == 0);
    } else {
        buffer_append(out, digits, (size_t)snprintf(digits, sizeof digits, "%.9g", value));
    }
}
