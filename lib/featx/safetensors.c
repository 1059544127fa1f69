#include "featx/safetensors.h"

#include "base/failure.h"

#include <fcntl.h>
#include <json.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_LIMIT = 2 << 20, HEADER_DEPTH = 8 };

static json_object *array_in(json_object *entry, const char *key, size_t length) {
    json_object *array = json_object_object_get(entry, key);
    return json_object_is_type(array, json_type_array) && json_object_array_length(array) == length
               ? array
               : NULL;
}

static int64_t count_at(json_object *array, size_t index) { // negative unless it is a count
    json_object *item = array ? json_object_array_get_idx(array, index) : NULL;
    return json_object_is_type(item, json_type_int) ? json_object_get_int64(item) : -1;
}

static bool find_bytes(const Safetensors *file, json_object *entry, Text *bytes) {
    json_object *offsets = array_in(entry, "data_offsets", 2);
    const int64_t start = count_at(offsets, 0), end = count_at(offsets, 1);
    if (start < 0 || end < start) {
        return fail("the header is damaged");
    }
    if ((uint64_t)end > file->data.size) {
        return fail("the file is cut short");
    }
    *bytes = (Text){file->data.data + start, (size_t)(end - start)};
    return true;
}

bool safetensors_parse(Safetensors *file, Text bytes) {
    *file = (Safetensors){0};
    uint64_t size = 0;
    if (bytes.size <= sizeof size || bytes.data[sizeof size] != '{') {
        return fail("this is not a safetensors file");
    }
    memcpy(&size, bytes.data, sizeof size);
    if (size > HEADER_LIMIT) {
        return fail("the header is longer than the limit of %d bytes", HEADER_LIMIT);
    }
    if (size > bytes.size - sizeof size) {
        return fail("the file is cut short");
    }
    const char *header = bytes.data + sizeof size;
    file->data = (Text){header + size, bytes.size - sizeof size - (size_t)size};
    json_tokener *tokener = json_tokener_new_ex(HEADER_DEPTH);
    if (tokener != NULL) {
        file->header = json_tokener_parse_ex(tokener, header, (int)size);
        json_tokener_free(tokener);
    }
    if (!json_object_is_type(file->header, json_type_object)) {
        return fail("the header is damaged");
    }
    json_object_object_del(file->header, "__metadata__");
    json_object_iter tensor;
    json_object_object_foreachC(file->header, tensor) {
        if (!find_bytes(file, tensor.val, &bytes)) {
            return false;
        }
    }
    return true;
}

bool safetensors_open(Safetensors *file, const char *path) {
    *file = (Safetensors){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return fail_errno("cannot open it");
    }
    struct stat status;
    const bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    const size_t size = is_file ? (size_t)status.st_size : 0;
    const void *data = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    const bool ok = (is_file || fail("this is not a regular file")) &&
                    (data != MAP_FAILED || fail_errno("cannot map it")) &&
                    safetensors_parse(file, (Text){data, size});
    file->mapping = (Text){data, data == MAP_FAILED ? 0 : size};
    close(descriptor);
    return ok;
}

void safetensors_free(Safetensors *file) {
    json_object_put(file->header);
    if (file->mapping.size > 0) {
        munmap((void *)file->mapping.data, file->mapping.size);
    }
    *file = (Safetensors){0};
}

bool safetensors_take(Safetensors *file, const char *name, const size_t *shape, size_t rank,
                      Text *bytes) {
    json_object *entry = json_object_object_get(file->header, name);
    if (entry == NULL) {
        return fail("the tensor %s is missing", name);
    }
    const char *type = json_object_get_string(json_object_object_get(entry, "dtype"));
    if (type == NULL || strcmp(type, "F32") != 0) {
        return fail("the tensor %s is not float32", name);
    }
    size_t size = sizeof(float);
    for (size_t i = 0; i < rank; i++) {
        if (count_at(array_in(entry, "shape", rank), i) != (int64_t)shape[i]) {
            return fail("the tensor %s has another shape", name);
        }
        size *= shape[i];
    }
    const bool ok =
        find_bytes(file, entry, bytes) && (bytes->size == size || fail("the header is damaged"));
    json_object_object_del(file->header, name);
    return ok;
}

const char *safetensors_left_over(const Safetensors *file, bool (*ignored)(const char *name)) {
    json_object_iter tensor;
    json_object_object_foreachC(file->header, tensor) {
        if (!ignored(tensor.key)) {
            return tensor.key;
        }
    }
    return NULL;
}
