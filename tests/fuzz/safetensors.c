// Any bytes as a file of weights, and again behind a header size that fits them.
#include "harness.h"

#include "featx/safetensors.h"

static bool is_counter(const char *name) {
    return strstr(name, "tracked") != NULL;
}

static void take(Safetensors *file, Text whole, const char *name, const size_t *shape,
                 size_t rank) {
    Text bytes;
    if (safetensors_take(file, name, shape, rank, &bytes)) {
        require(bytes.data >= whole.data && bytes.data + bytes.size <= whole.data + whole.size,
                "a tensor lies inside its file");
    }
}

static void parse(Text whole) {
    Safetensors file;
    if (safetensors_parse(&file, whole)) {
        count_accepted();
        take(&file, whole, "weight", (size_t[]){2, 1, 1, 1}, 4);
        take(&file, whole, "bias", (size_t[]){2}, 1);
        safetensors_left_over(&file, is_counter);
    }
    safetensors_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    parse((Text){(const char *)data, size});
    const uint8_t *brace = memrchr(data, '}', size);
    const uint64_t header_size = brace != NULL ? (uint64_t)(brace + 1 - data) : 0;
    char *file = allocate(sizeof header_size + size, 1);
    memcpy(file, &header_size, sizeof header_size);
    memcpy(file + sizeof header_size, data, size);
    parse((Text){file, sizeof header_size + size});
    free(file);
    return 0;
}
