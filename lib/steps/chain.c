#include "steps/chain.h"

static const TransformKind *kind_of(const Value *step) {
    static const TransformKind *const kinds[] = {&norm_transform, &minmax_transform, &pca_transform,
                                                 &featx_transform};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_is(step_stage(step), kinds[i]->stage)) {
            return kinds[i];
        }
    }
    return NULL;
}

size_t chain_steps(const Head *head, const Value *steps[CHAIN_LIMIT]) {
    size_t count = 0;
    for (size_t i = 0; i < value_count(head->steps); i++) {
        const Value *step = value_at(head->steps, i);
        const TransformKind *kind = kind_of(step);
        if (kind != NULL && kind->reads != FIELD_FEATURES) { // it overwrites what came before
            steps[0] = step;
            count = 1;
        } else if (kind != NULL && count > 0 && count < CHAIN_LIMIT) {
            steps[count++] = step;
        }
    }
    return count;
}

bool chain_load(Chain *chain, const Head *head) {
    const Value *steps[CHAIN_LIMIT];
    const size_t count = chain_steps(head, steps);
    for (size_t i = 0; i < count; i++) {
        Transform *step = &chain->steps[chain->count++];
        if (!transform_load(step, kind_of(steps[i]), value_find(steps[i], "fitted"))) {
            return false;
        }
        if (step->in_width != chain->width) {
            transform_free(step);
            chain->count--;
            break;
        }
        chain->width = step->out_width;
        chain->widest = larger(chain->widest, step->out_width);
    }
    if (chain->count > 0 && chain->steps[0].kind == &norm_transform) {
        chain->norm = chain->steps[0].state;
    }
    return true;
}

void chain_free(Chain *chain) {
    for (size_t i = 0; i < chain->count; i++) {
        transform_free(&chain->steps[i]);
    }
    *chain = (Chain){0};
}

float *chain_continue(const Chain *chain, size_t rows, float *values, float *spare) {
    for (size_t i = 1; i < chain->count; i++) {
        const Transform *step = &chain->steps[i];
        step->kind->from_features(step->state, values, rows, spare);
        float *result = spare;
        spare = values;
        values = result;
    }
    return values;
}
