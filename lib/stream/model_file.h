// A model on disk: a head, its parts (`member`, `calibration` and so on), and an end that holds a
// CRC-32 of all that precedes it.
#pragma once

#include "stream/head.h"

typedef struct {
    const char *path;
    Buffer bytes;
    Head head;
    Document *parts;
    size_t part_count;
} ModelFile;

bool model_file_read(ModelFile *file, const char *path);
bool model_file_parse(ModelFile *file); // from `bytes`, which the caller has filled
void model_file_free(ModelFile *file);

// The index-th part of this type, or NULL.
const Value *model_file_part(const ModelFile *file, const char *type, size_t index);

// Appends the end to a buffer that holds a head and the parts. Fails if it could not be read back.
bool model_file_seal(Buffer *model);
