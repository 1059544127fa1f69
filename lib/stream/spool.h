// Holds records back in memory, for stages that must see everything before they write.
#pragma once

#include "stream/record.h"

// A zeroed Spool is empty and ready.
typedef struct {
    Buffer bytes;
    size_t count;
    size_t offset;
    Record record;
} Spool;

void spool_add(Spool *spool, const Record *record);

// Yields the records in order, then returns false and starts over. Their Text stays valid until
// the next spool_add().
bool spool_next(Spool *spool, const Record **record);
void spool_free(Spool *spool);
