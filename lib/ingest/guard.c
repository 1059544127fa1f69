#include "ingest/guard.h"

#include "ingest/source.h"
#include "ingest/vocabulary.h"

#include <ctype.h>

enum { LONGEST_PLAIN_NUMBER = 11 };

size_t control_size(Text text) {
    const uint8_t lead = (uint8_t)text.data[0];
    if (lead == 0xC2 && text.size > 1) {
        return (uint8_t)text.data[1] < 0xA0 ? 2 : 0;
    }
    return lead < ' ' || lead == 0x7F;
}

int hex_byte(const char *digits) {
    int byte = 0;
    for (int i = 0; i < 2; i++) {
        if (!is_digit(digits[i]) && (digits[i] < 'a' || digits[i] > 'f')) {
            return -1;
        }
        byte = 16 * byte + digits[i] - (is_digit(digits[i]) ? '0' : 'a' - 10);
    }
    return byte;
}

// Where semicolons separate cells, a spreadsheet starts one here even inside quotes.
static bool starts_formula_cell(Text text) {
    size_t at = 1;
    while (at < text.size && (text.data[at] == ' ' || text.data[at] == '"')) {
        at++;
    }
    return text.data[0] == ';' && at < text.size && strchr("=+-@", text.data[at]) != NULL;
}

static size_t escaped_size(Text text) {
    return starts_formula_cell(text) ? 1 : control_size(text);
}

// Such as MAR1, 2-Sep and 9 am.
static bool reads_as_date(Text name) {
    size_t start = 0, end = name.size;
    while (start < end && !isalpha((uint8_t)name.data[start])) {
        start++;
    }
    while (start < end && !isalpha((uint8_t)name.data[end - 1])) {
        end--;
    }
    return is_listed(" jan january feb february mar march apr april may jun june jul july aug "
                     "august sep sept september oct october nov november dec december am pm ",
                     (Text){name.data + start, end - start});
}

static bool needs_guard(Text name) {
    const Text inner = trimmed(name);
    if (inner.size == 0 || strchr("=+-@'#`", inner.data[0]) != NULL || is_summary(name) ||
        is_listed(" true false ", inner)) {
        return true;
    }
    size_t digits = 0, numeric = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (escaped_size(text_after(name, i)) > 0) {
            return true;
        }
        digits += is_digit(name.data[i]);
        numeric += is_digit(name.data[i]) || strchr(".,:/+-eE%$() ", name.data[i]) != NULL;
    }
    const bool shows_as_typed = digits == name.size && digits <= LONGEST_PLAIN_NUMBER &&
                                (name.data[0] != '0' || digits == 1);
    return digits > 0 && (numeric == name.size ? !shows_as_typed && (name.data[0] | ' ') != 'e'
                                               : reads_as_date(name));
}

void guard_append(Buffer *out, Text name) {
    if (!needs_guard(name)) {
        buffer_append_text(out, name);
        return;
    }
    buffer_append(out, "'", 1);
    for (size_t i = 0, escaped = 0; i < name.size; i++) {
        escaped = escaped > 1 ? 1 : escaped_size(text_after(name, i));
        if (escaped > 0 || name.data[i] == '\\') {
            buffer_printf(out, "\\x%02x", (uint8_t)name.data[i]);
        } else {
            buffer_append(out, &name.data[i], 1);
        }
    }
}

Text guard_remove(Text cell, Buffer *storage) {
    if (cell.size == 0 || cell.data[0] != '\'') {
        return cell;
    }
    storage->size = 0;
    buffer_extend(storage, 0);
    for (size_t i = 1; i < cell.size; i++) {
        const bool escape = i + 3 < cell.size && starts_with(text_after(cell, i), "\\x");
        const int byte = escape ? hex_byte(cell.data + i + 2) : -1;
        *buffer_extend(storage, 1) = byte < 0 ? cell.data[i] : (char)byte;
        i += byte < 0 ? 0 : 3;
    }
    // An apostrophe that guards nothing is part of the name.
    return needs_guard(buffer_text(storage)) ? buffer_text(storage) : cell;
}
