// Writes numbers in decimal, so that they read back exactly.
#pragma once

#include "base/buffer.h"

// The value must be finite. With `as_real`, a whole number ends in ".0".
void decimal_append(Buffer *out, double value, bool as_real);
void decimal_append_float(Buffer *out, float value);
