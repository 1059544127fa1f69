// Keeps a name text in a table. One that a spreadsheet would run or reformat, or that would drive
// a terminal, gets an apostrophe in front, and its control characters and backslashes become \xHH.
#pragma once

#include "base/buffer.h"

void guard_append(Buffer *out, Text name);

// The name that a cell stands for, in `storage` if it was guarded.
Text guard_remove(Text cell, Buffer *storage);

// Bytes of the control character at the start of the text: 1, 2 for the C1 set, or 0 for none.
size_t control_size(Text text);

int hex_byte(const char *digits); // of two lower-case digits; -1 if they are not
