#include "ingest/numbers.h"

#include "ingest/source.h"
#include "ingest/vocabulary.h"

#include <math.h>
#include <strings.h>

enum { NUMBER_SIZE = 64, EXACT_DIGITS = 15 };

static NumberKind unclear(Text text) {
    failure_set("cannot tell the decimal mark from a thousands separator at '%.*s'; "
                "give --decimal point or --decimal comma",
                SHOWN(text));
    return NUMBER_UNCLEAR;
}

static inline NumberKind use_mark(NumberStyle *style, DecimalMark mark, bool doubtful, Text text) {
    (doubtful ? style->assumed : style->seen)[mark] = true;
    const bool clash = (style->assumed[DECIMAL_POINT] && style->seen[DECIMAL_COMMA]) ||
                       (style->assumed[DECIMAL_COMMA] &&
                        (style->seen[DECIMAL_POINT] || style->assumed[DECIMAL_POINT]));
    return clash && style->stated == DECIMAL_AUTO ? unclear(text) : NUMBER_READ;
}

// Copies the text without what surrounds or spaces out a number.
static bool tidy(Text text, char out[NUMBER_SIZE]) {
    static const char *const swaps[][2] = {
        {"\xE2\x88\x92", "-"}, {"\xE2\x80\x93", "-"}, {"\xC2\xA0", " "}, {"\xE2\x80\xAF", " "}};
    char copy[NUMBER_SIZE];
    size_t size = 0;
    for (; text.size > 0; size++) {
        if (size == NUMBER_SIZE - 1 || text.data[0] == '\0') {
            return false;
        }
        size_t used = 1;
        copy[size] = text.data[0];
        for (size_t i = 0; i < COUNT_OF(swaps); i++) {
            if (starts_with(text, swaps[i][0])) {
                copy[size] = swaps[i][1][0];
                used = strlen(swaps[i][0]);
            }
        }
        text = text_after(text, used);
    }
    Text number = trimmed((Text){copy, size});
    if (number.size > 3 && strncasecmp(number.data + number.size - 3, "dBm", 3) == 0) {
        number = trimmed((Text){number.data, number.size - 3});
    }
    memcpy(out, number.data, number.size);
    out[number.size] = '\0';
    return true;
}

// Whether the digits before `end` are one to three, then threes, each after `mark`.
static bool is_grouped(const char *digits, const char *end, char mark) {
    const size_t first = strspn(digits, "0123456789");
    const char *at = digits + first;
    while (at < end && *at == mark && strspn(at + 1, "0123456789") == 3) {
        at += 4;
    }
    return at == end && first >= 1 && first <= 3 && digits[0] != '0';
}

// Rewrites the digits with no grouping and a decimal point.
static NumberKind settle_marks(NumberStyle *style, char *digits, Text text) {
    char *end = digits + strspn(digits, "0123456789., '");
    char *last = NULL;
    for (char *at = digits; at < end; at++) {
        last = is_digit(*at) ? last : at;
    }
    if (last == NULL) {
        return NUMBER_READ;
    }
    const char *first = digits + strspn(digits, "0123456789");
    const DecimalMark mark = *last == '.' ? DECIMAL_POINT : *last == ',' ? DECIMAL_COMMA : 0;
    const bool could_group = is_grouped(digits, end, *last);
    const bool groups = could_group && (first != last || mark == DECIMAL_AUTO ||
                                        (style->stated != DECIMAL_AUTO && style->stated != mark));
    if (!groups) {
        if (mark == DECIMAL_AUTO ||
            (first != last && (*first == *last || !is_grouped(digits, last, *first)))) {
            return NUMBER_TEXT;
        }
        const bool unusual = mark == DECIMAL_COMMA && style->stated == DECIMAL_AUTO &&
                             !style->comma_is_usual && !style->seen[DECIMAL_COMMA];
        if (could_group && unusual) {
            return unclear(text);
        }
    }
    char *to = digits;
    for (const char *at = digits; at < end; at++) {
        if (is_digit(*at)) {
            *to++ = *at;
        } else if (at == last && !groups) {
            *to++ = '.';
        }
    }
    memmove(to, end, strlen(end) + 1);
    return groups ? NUMBER_READ : use_mark(style, mark, could_group, text);
}

static NumberKind parse_unusual(NumberStyle *style, Text text, double *value) {
    char number[NUMBER_SIZE] = "";
    if (!tidy(trimmed(text), number)) {
        return NUMBER_TEXT;
    }
    char *digits = number + (number[0] == '-' || number[0] == '+');
    if (*digits == '\0' ||
        is_listed(" nan inf infinity null none nil na n/a #n/a - ", text_of(digits))) {
        return NUMBER_MISSING;
    }
    if (digits[strspn(digits, "0123456789., 'eE+-")] != '\0') {
        return NUMBER_TEXT;
    }
    NumberStyle learned = *style; // text that only resembles a number teaches nothing
    const NumberKind kind = settle_marks(&learned, digits, text);
    char *end = NULL;
    *value = strtod(number, &end);
    if (kind == NUMBER_TEXT || (kind == NUMBER_READ && (*end != '\0' || !isfinite(*value)))) {
        return NUMBER_TEXT;
    }
    *style = learned;
    return kind;
}

NumberKind number_parse(NumberStyle *style, Text text, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (text.size == 0) {
        return NUMBER_MISSING;
    }
    const char *end = text.data + text.size;
    const char *start = text.data + (text.data[0] == '-');
    const char *point = NULL, *at = start;
    uint64_t digits = 0;
    for (; at < end; at++) {
        if (is_digit(*at)) {
            digits = 10 * digits + (uint64_t)(*at - '0');
        } else if (*at == '.' && point == NULL) {
            point = at;
        } else {
            break;
        }
    }
    const ptrdiff_t count = end - start - (point != NULL);
    if (at < end || count == 0 || count > EXACT_DIGITS ||
        (point != NULL && style->stated == DECIMAL_COMMA)) {
        return parse_unusual(style, text, value);
    }
    *value = start == text.data ? (double)(int64_t)digits : -(double)(int64_t)digits;
    if (point == NULL) {
        return NUMBER_READ;
    }
    // Both operands are exact, so the quotient is the double that strtod would give.
    *value /= tens[end - point - 1];
    const bool could_group =
        end - point == 4 && point > start && point - start <= 3 && *start != '0';
    return use_mark(style, DECIMAL_POINT, could_group, text);
}
