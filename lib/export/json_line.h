// A record as one line of JSON, with all of its fields. json-c would let the C1 controls and DEL
// through to a terminal, and cut a key at a NUL.
#pragma once

#include "stream/record.h"

// A `metres_per_unit` above 0 is added as a field, since JSON lines have no head.
bool json_line_append(Buffer *out, const Record *record, double metres_per_unit);
