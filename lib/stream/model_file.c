#include "stream/model_file.h"

#include "stream/cursor.h"
#include "stream/pack.h"

#include <zlib.h>

enum { MODEL_SIZE_LIMIT = 1 << 30, PART_LIMIT = 1024 };

#define NOT_A_MODEL "not a model; make one with pipelines/regression or image-classification"
#define DAMAGED "the model is cut short or damaged; restore it or train it again"

static size_t checksum(const char *data, size_t size) {
    return crc32_z(0, (const Bytef *)data, size);
}

static Text type_of(const Document *part) {
    return value_text(value_find(&part->root, "type"));
}

static bool next_record(const Buffer *bytes, size_t *offset, Text *record) {
    if (*offset == bytes->size) {
        return false;
    }
    Cursor cursor = cursor_over((Text){bytes->data + *offset, bytes->size - *offset});
    if (cursor_skip(&cursor, 0) != PARSED) {
        return false;
    }
    *record = cursor_since(&cursor, cursor.start);
    *offset += record->size;
    return true;
}

static bool parse_head(ModelFile *file, size_t *offset) {
    const uint8_t tag = file->bytes.size > 0 ? (uint8_t)file->bytes.data[0] : 0;
    if ((tag & 0xF0) != 0x80 && tag != 0xDE) {
        return fail(NOT_A_MODEL);
    }
    Text record = {0};
    if (!next_record(&file->bytes, offset, &record)) {
        return fail(DAMAGED);
    }
    const bool ok = head_parse(&file->head, record);
    return text_is(type_of(&file->head.document), "head") ? ok : fail(NOT_A_MODEL);
}

bool model_file_parse(ModelFile *file) {
    size_t offset = 0;
    if (!parse_head(file, &offset)) {
        return false;
    }
    size_t capacity = 0;
    Text record = {0};
    while (file->part_count < PART_LIMIT && next_record(&file->bytes, &offset, &record)) {
        RESERVE(file->parts, capacity, file->part_count + 1);
        Document *part = &file->parts[file->part_count++];
        *part = (Document){0};
        if (!document_parse(part, record)) {
            return false;
        }
        const Text type = type_of(part);
        if (text_is(type, "scan") || text_is(type, "packet") || text_is(type, "fix") ||
            text_is(type, "tick")) {
            return fail("a stream of data, " NOT_A_MODEL);
        }
        if (text_is(type, "end")) {
            size_t stated = 0;
            const bool intact = offset == file->bytes.size &&
                                get_size(&part->root, "crc32", 0, UINT32_MAX, &stated) &&
                                stated == checksum(file->bytes.data, offset - record.size);
            return (intact || fail(DAMAGED)) &&
                   (model_file_part(file, "member", 0) != NULL || fail(NOT_A_MODEL));
        }
    }
    return fail(DAMAGED);
}

bool model_file_read(ModelFile *file, const char *path) {
    file->path = path;
    return buffer_read_file(&file->bytes, path, MODEL_SIZE_LIMIT) &&
           (model_file_parse(file) || fail_at("%s", path));
}

void model_file_free(ModelFile *file) {
    for (size_t i = 0; i < file->part_count; i++) {
        document_free(&file->parts[i]);
    }
    free(file->parts);
    head_free(&file->head);
    buffer_free(&file->bytes);
    *file = (ModelFile){0};
}

const Value *model_file_part(const ModelFile *file, const char *type, size_t index) {
    for (size_t i = 0; i < file->part_count; i++) {
        if (text_is(type_of(&file->parts[i]), type) && index-- == 0) {
            return &file->parts[i].root;
        }
    }
    return NULL;
}

bool model_file_seal(Buffer *model) {
    const size_t sum = checksum(model->data, model->size);
    Map end = map_begin_record(model, "end");
    pack_size(map_key(&end, "crc32"), sum);
    size_t offset = 0;
    Text record = {0};
    while (next_record(model, &offset, &record)) {
        if (!document_fits(record)) {
            return false;
        }
    }
    return (offset == model->size && model->size <= MODEL_SIZE_LIMIT) ||
           fail("the model would pass the limit of 64 MiB a part or 1 GiB in all; train on less");
}
