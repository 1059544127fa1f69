// A record as one line of JSON, with all of its fields. json-c would let the C1 controls and DEL
// through to a terminal, and cut a key at a NUL.
#pragma once

#include "stream/record.h"

// A `metres_per_unit` above 0 is added as a field, since JSON lines have no head.
bool json_line_append(Buffer *out, const Record *record, double metres_per_unit);

// Appends one line of JSON from json-c, escaping the controls and invalid UTF-8 that it lets by.
void json_append_printable(Buffer *out, Text json);
