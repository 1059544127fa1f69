#include "ingest/json_reader.h"

#include "ingest/vocabulary.h"

#include <ctype.h>

// json-c needs some hundred bytes for each value, so their number is limited as well as the size.
enum { VALUE_LIMIT = 1 << 19 };

// json-c also takes comments and single quotes, so the limits hold only if these are followed too.
typedef enum { IN_CODE, IN_STRING, IN_ESCAPE, IN_LINE_COMMENT, IN_BLOCK_COMMENT } Within;

typedef struct {
    size_t size, lines, depth, commas;
    Within within;
    size_t mark; // just past the last escape, or the last start or end of a comment
    char quote;
    bool has_nul; // the last string
    bool closed;
} Extent;

static bool pass_code(Extent *extent, char byte, char previous) {
    if (byte == '"' || byte == '\'') {
        extent->within = IN_STRING;
        extent->quote = byte;
        extent->has_nul = false;
    } else if (previous == '/' && (byte == '/' || byte == '*') && extent->size > extent->mark + 1) {
        extent->within = byte == '/' ? IN_LINE_COMMENT : IN_BLOCK_COMMENT;
        extent->mark = extent->size;
    } else if (byte == ':' && extent->has_nul) { // json-c would cut the key there
        return fail("a key holds the character NUL; rename it");
    } else if (byte == '}' || byte == ']') {
        extent->closed = extent->depth-- <= 1;
    } else if ((byte == '{' || byte == '[') && ++extent->depth > NESTING_LIMIT + 1) {
        return fail("JSON nested beyond the limit of %d levels, or a record that is not "
                    "closed; correct it",
                    NESTING_LIMIT);
    } else if (byte == ',' && ++extent->commas > VALUE_LIMIT) {
        return fail("a record has more than the limit of %d values; split it", VALUE_LIMIT);
    }
    return true;
}

// Goes on through the text until the brackets close.
static bool measure(Extent *extent, Text text) {
    while (extent->size < text.size && !extent->closed) {
        const char *at = text.data + extent->size++;
        extent->lines += *at == '\n';
        switch (extent->within) {
        case IN_CODE:
            if (!pass_code(extent, *at, at > text.data ? at[-1] : '\0')) {
                return false;
            }
            break;
        case IN_STRING:
            extent->within = *at == extent->quote ? IN_CODE : *at == '\\' ? IN_ESCAPE : IN_STRING;
            extent->has_nul |= extent->mark > 0 && extent->size == extent->mark + 4 &&
                               memcmp(at - 4, "u0000", 5) == 0;
            break;
        case IN_ESCAPE:
            extent->within = IN_STRING;
            extent->mark = extent->size;
            break;
        case IN_LINE_COMMENT:
            extent->within = *at == '\n' ? IN_CODE : IN_LINE_COMMENT;
            break;
        case IN_BLOCK_COMMENT:
            if (*at == '/' && at[-1] == '*' && extent->size > extent->mark + 1) {
                extent->within = IN_CODE;
                extent->mark = extent->size;
            }
        }
    }
    return true;
}

bool json_take_object(Source *source, Text *text) {
    Extent extent = {0};
    while (measure(&extent, source_ahead(source, &source->cursor))) {
        if (extent.closed) {
            *text = (Text){source_ahead(source, &source->cursor).data, extent.size};
            source->cursor.at += extent.size;
            source->cursor.line += extent.lines;
            return true;
        }
        if (!source_more(source)) {
            return !source->failed && fail("the JSON record that starts here is never closed; "
                                           "complete it or remove it");
        }
    }
    return false;
}

// Replaces the bare inf, -nan and ovf of C and Arduino with null.
static Text mend(Buffer *out, Text text) {
    Extent extent = {.depth = 1};
    out->size = 0;
    for (size_t at = 0; at < text.size;) {
        const size_t sign = text.data[at] == '-' || text.data[at] == '+';
        size_t end = at + sign;
        while (extent.within == IN_CODE && end < text.size && isalpha((uint8_t)text.data[end])) {
            end++;
        }
        if (is_listed(" inf nan ovf infinity ", (Text){text.data + at + sign, end - at - sign})) {
            buffer_append_text(out, text_of("null"));
        } else {
            end = larger(end, at + 1);
            buffer_append(out, text.data + at, end - at);
        }
        at = end;
        measure(&extent, (Text){text.data, at});
    }
    return buffer_text(out);
}

static json_object *parse(JsonReader *reader, Text text) {
    json_tokener_reset(reader->tokener);
    return json_tokener_parse_ex(reader->tokener, text.data, (int)text.size);
}

bool json_read(JsonReader *reader, Text text, json_object **value) {
    Extent extent = {0};
    *value = NULL;
    text = trimmed(text);
    if (text.size > RECORD_SIZE_LIMIT) {
        return fail("JSON larger than the limit of %d MiB; split it", RECORD_SIZE_LIMIT >> 20);
    }
    if (!measure(&extent, text)) {
        return false;
    }
    // At a NUL inside a comment json-c stops, and returns some inner value as if it were the whole.
    if (!extent.closed || extent.size < text.size || (text.data[0] != '{' && text.data[0] != '[') ||
        memchr(text.data, '\0', text.size) != NULL) {
        return fail("not one whole JSON record; check what wrote it");
    }
    if (reader->tokener == NULL && (reader->tokener = json_tokener_new()) == NULL) {
        return fail("out of memory");
    }
    *value = parse(reader, text);
    if (*value == NULL) {
        *value = parse(reader, mend(&reader->mended, text));
    }
    return *value != NULL || fail("invalid JSON (%s); check what wrote it",
                                  json_tokener_error_desc(json_tokener_get_error(reader->tokener)));
}

void json_reader_free(JsonReader *reader) {
    if (reader->tokener != NULL) {
        json_tokener_free(reader->tokener);
    }
    buffer_free(&reader->mended);
    merge_free(&reader->merge);
}

json_object *json_member(const json_object *object, const char *key, json_type type) {
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

Text json_cell(json_object *value) {
    if (json_object_is_type(value, json_type_string)) {
        return (Text){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
    }
    // A message may quote a cell, so what lies inside a container stays out of it.
    if (json_object_is_type(value, json_type_object) ||
        json_object_is_type(value, json_type_array)) {
        return text_of("[...]");
    }
    return text_of(value != NULL ? json_object_get_string(value) : "");
}

Text json_scalar(const json_object *object, const char *key) {
    const Text text = json_cell(json_object_object_get(object, key));
    return text_is(text, "[...]") ? (Text){0} : text;
}
