// Chooses and edits records one at a time: by field, by time and by anchor.
#pragma once

#include "select/condition.h"

typedef struct {
    double t;
    bool is_relative; // to the first time in the stream
} Moment;

typedef struct {
    Moment from, to; // `to` lies just outside
} Span;

typedef struct {
    Condition *items;
    size_t count, capacity;
} Conditions;

// A zeroed Selection keeps everything as it is.
typedef struct {
    Conditions wanted, unwanted;
    bool has_span;
    Span span;
    Span *cuts;
    size_t cut_count, cut_capacity;
    Names kept_anchors, dropped_anchors;
    Labels labels;
    FieldSet replaced;

    bool has_start;
    double start;
    size_t seen, kept, untimed; // packets, scans and fixes
    Names met_anchors;          // those of the two lists that occurred
    Reading *readings;
    size_t reading_capacity;
    Buffer trimmed;
    Record record;
} Selection;

// These take the words of the command line, which must outlive the selection.
bool selection_want(Selection *selection, const char *test);
bool selection_drop(Selection *selection, const char *test);
bool selection_want_device(Selection *selection, const char *name);
bool selection_set_span(Selection *selection, const char *since, const char *until); // or NULL
bool selection_add_cut(Selection *selection, const char *word);
bool selection_set_label(Selection *selection, const char *word);
bool selection_unset_label(Selection *selection, const char *name);
bool selection_check(const Selection *selection);

// Appends what is left of the record, if anything.
bool selection_apply(Selection *selection, const Record *record, Buffer *out);

bool selection_finish(const Selection *selection); // fails or notes if it cannot have been meant
void selection_free(Selection *selection);
