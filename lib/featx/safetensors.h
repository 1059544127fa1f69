// Reads the safetensors format: the size of a JSON header, the header, and the tensors' bytes.
#pragma once

#include "base/text.h"

typedef struct {
    struct json_object *header;
    Text data;
    Text mapping; // of a file that safetensors_open() mapped
} Safetensors;

// Both check that every tensor lies inside the file. Free the result even on failure.
bool safetensors_parse(Safetensors *file, Text bytes); // borrows the bytes
bool safetensors_open(Safetensors *file, const char *path);
void safetensors_free(Safetensors *file);

// The bytes of a float32 tensor of exactly this shape. They need not be aligned.
bool safetensors_take(Safetensors *file, const char *name, const size_t *shape, size_t rank,
                      Text *bytes);

// The name of a tensor that was never taken and that `ignored` does not excuse, or NULL.
const char *safetensors_left_over(const Safetensors *file, bool (*ignored)(const char *name));
