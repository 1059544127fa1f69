// Tells the records that carry a user's data from ticks and from types of other programs.
#pragma once

#include "stream/record.h"

static inline bool is_reading_or_fix(const Record *record) {
    return record->type == RECORD_PACKET || record->type == RECORD_SCAN ||
           record->type == RECORD_FIX;
}
