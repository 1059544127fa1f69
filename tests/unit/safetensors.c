// The safetensors reader on good, cut and contradictory bytes.
#include "check.h"

#include "base/buffer.h"
#include "featx/safetensors.h"

#define ENTRY(type, shape, offsets)                                                                \
    "{\"w\":{\"dtype\":" type ",\"shape\":" shape ",\"data_offsets\":" offsets "}}"

static const float values[] = {9, 1, 2};

// Whether a file with this header, less its last `cut` bytes, gives the tensor [[1, 2]].
static bool gives_tensor(const char *header, size_t cut) {
    Buffer whole = {0};
    buffer_append(&whole, &(uint64_t){strlen(header)}, sizeof(uint64_t));
    buffer_append_text(&whole, text_of(header));
    buffer_append(&whole, values, sizeof values);
    const size_t size = whole.size - smaller(cut, whole.size);
    char *exact = duplicate(whole.data, size, 1);
    Safetensors file;
    Text bytes;
    const bool ok = safetensors_parse(&file, (Text){exact, size}) &&
                    safetensors_take(&file, "w", (size_t[]){1, 2}, 2, &bytes);
    CHECK(!ok || text_equals(bytes, (Text){(const char *)(values + 1), 2 * sizeof(float)}));
    safetensors_free(&file);
    free(exact);
    buffer_free(&whole);
    return ok;
}

int main(void) {
    const char *good = ENTRY("\"F32\"", "[1,2]", "[4,12]") "  ";
    CHECK(gives_tensor(good, 0));
    for (size_t cut = 1; cut < 100; cut++) {
        CHECK(!gives_tensor(good, cut));
    }
    static const char *const bad[][2] = {
        {ENTRY("\"F16\"", "[1,2]", "[4,12]"), "not float32"},
        {ENTRY("null", "[1,2]", "[4,12]"), "not float32"},
        {ENTRY("\"F32\"", "[2,1]", "[4,12]"), "another shape"},
        {ENTRY("\"F32\"", "[1,2,1]", "[4,12]"), "another shape"},
        {ENTRY("\"F32\"", "\"x\"", "[4,12]"), "another shape"},
        {ENTRY("\"F32\"", "[1,2]", "[0,12]"), "damaged"},
        {ENTRY("\"F32\"", "[1,2]", "[12,4]"), "damaged"},
        {ENTRY("\"F32\"", "[1,2]", "[-4,4]"), "damaged"},
        {ENTRY("\"F32\"", "[1,2]", "[4,1e99]"), "damaged"},
        {ENTRY("\"F32\"", "[1,2]", "[8,16]"), "cut short"},
        {"{\"w\":null}", "damaged"},
        {"{\"w\":[[[[[[[[[[]]]]]]]]]]}", "damaged"},
        {"{\"w\":", "damaged"},
        {"{}", "missing"},
        {"[]", "not a safetensors file"},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        CHECK(!gives_tensor(bad[i][0], 0) && strstr(failure_message(), bad[i][1]));
    }
    return check_status();
}
