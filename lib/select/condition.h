// Tests on one field of a record, written as FIELD=VALUE, FIELD<VALUE and so on.
#pragma once

#include "stream/record.h"

enum { IS_BELOW = 1, IS_EQUAL = 2, IS_ABOVE = 4 };

typedef struct {
    Field field;
    bool in_truth; // of a fix
    int accepted;  // the outcomes of the comparison that pass
    Text text;     // empty stands for no value at all
    double number;
} Condition;

bool condition_parse(Condition *condition, const char *word);
bool condition_holds(const Condition *condition, const Record *record);

// Several equalities on one field are alternatives; everything else must hold too.
bool conditions_hold(const Condition *conditions, size_t count, const Record *record);
