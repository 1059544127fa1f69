// Times as numbers, dates and times of day. A date without an offset is taken for UTC.
#pragma once

#include "base/text.h"
#include "ingest/settings.h"

// Unix seconds from a count of the stated unit, or of the unit that its size suggests.
bool time_from_count(TimeForm form, double count, double *t);

// Under TIME_AUTO, a date that can be read only one way sets `order` for those after it.
bool time_from_date(TimeForm *order, Text text, double *t);

// Either of the two, with no file around it.
bool time_parse(Text text, double *t);
