#include "stream/head.h"

#include "stream/pack.h"

static bool check_steps(const Value *steps) {
    bool ok = steps == NULL || steps->type == MSGPACK_OBJECT_ARRAY;
    for (size_t i = 0; ok && i < value_count(steps); i++) {
        ok = step_stage(value_at(steps, i)).size > 0;
    }
    return ok || fail("the head's steps must be an array of maps, each with a stage");
}

bool head_parse(Head *head, Text record) {
    head_free(head);
    buffer_append_text(&head->bytes, record);
    if (!document_parse(&head->document, buffer_text(&head->bytes))) {
        return false;
    }
    const Value *root = &head->document.root;
    size_t version = 0;
    if (!get_size(root, "version", 1, SIZE_MAX, &version)) {
        return fail("the head has no version; write %d", FORMAT_VERSION);
    }
    if (version > FORMAT_VERSION) {
        return fail("format version %zu is newer than this release reads; upgrade rssikit",
                    version);
    }
    const Value *scale = value_find(root, "metres_per_unit");
    if (scale != NULL) {
        head->metres_per_unit = value_number(scale);
        head->states_scale = true;
        if (!(head->metres_per_unit >= 1e-9 && head->metres_per_unit <= 1e9)) {
            return fail("the head's metres_per_unit must be a positive number");
        }
    }
    head->steps = value_find(root, "steps");
    return check_steps(head->steps);
}

void head_free(Head *head) {
    buffer_free(&head->bytes);
    document_free(&head->document);
    *head = (Head){0};
}

Text step_stage(const Value *step) {
    return value_text(value_find(step, "stage"));
}

const Value *head_last_step(const Head *head, const char *stage) {
    for (size_t i = value_count(head->steps); i-- > 0;) {
        if (text_is(step_stage(value_at(head->steps, i)), stage)) {
            return value_at(head->steps, i);
        }
    }
    return NULL;
}

const Value *head_fitted(const Head *head, const char *stage) {
    for (size_t i = value_count(head->steps); i-- > 0;) {
        const Value *step = value_at(head->steps, i);
        if (text_is(step_stage(step), stage) && value_find(step, "fitted") != NULL) {
            return value_find(step, "fitted");
        }
    }
    return NULL;
}

static const Value *next_fitted_step(const Head *head, size_t *index) {
    while (*index < value_count(head->steps)) {
        const Value *step = value_at(head->steps, (*index)++);
        if (value_find(step, "fitted") != NULL) {
            return step;
        }
    }
    return NULL;
}

bool step_same_fit(const Value *a, const Value *b) {
    const Value *fitted_a = value_find(a, "fitted");
    const Value *fitted_b = value_find(b, "fitted");
    return fitted_a != NULL && fitted_b != NULL && text_equals(step_stage(a), step_stage(b)) &&
           msgpack_object_equal(*fitted_a, *fitted_b);
}

bool head_check_agrees(const Head *first, const Head *other) {
    // A scale that the stage supplied holds for every input that states none.
    if ((first->states_scale || other->states_scale) && head_scale(first) != head_scale(other)) {
        return fail(
            "the joined streams differ in scale (%g and %g metres a unit); import them alike",
            head_scale(first), head_scale(other));
    }
    for (size_t i = 0, j = 0;;) {
        const Value *a = next_fitted_step(first, &i);
        const Value *b = next_fitted_step(other, &j);
        if (a == NULL && b == NULL) {
            return true;
        }
        if (!step_same_fit(a, b)) {
            const Text stage = step_stage(a != NULL ? a : b);
            return fail(
                "the joined streams differ in what %.*s fitted; join them before that stage",
                SHOWN(stage));
        }
    }
}

static bool is_own_key(Text key) {
    return text_is(key, "type") || text_is(key, "version") || text_is(key, "steps") ||
           text_is(key, "metres_per_unit");
}

void head_emit(Buffer *out, const Head *head, Text step) {
    const Value *root = &head->document.root;
    const size_t old_pairs = root->type == MSGPACK_OBJECT_MAP ? root->via.map.size : 0;
    size_t pairs = head->metres_per_unit > 0 ? 4 : 3;
    for (size_t i = 0; i < old_pairs; i++) {
        pairs += !is_own_key(value_text(&root->via.map.ptr[i].key));
    }
    pack_map(out, pairs);
    pack_string(out, "type");
    pack_string(out, "head");
    pack_string(out, "version");
    pack_integer(out, FORMAT_VERSION);
    if (head->metres_per_unit > 0) {
        pack_string(out, "metres_per_unit");
        pack_double(out, head->metres_per_unit);
    }
    for (size_t i = 0; i < old_pairs; i++) {
        if (!is_own_key(value_text(&root->via.map.ptr[i].key))) {
            pack_value(out, &root->via.map.ptr[i].key);
            pack_value(out, &root->via.map.ptr[i].val);
        }
    }
    pack_string(out, "steps");
    pack_array(out, value_count(head->steps) + 1);
    for (size_t i = 0; i < value_count(head->steps); i++) {
        pack_value(out, value_at(head->steps, i));
    }
    buffer_append_text(out, step);
}
