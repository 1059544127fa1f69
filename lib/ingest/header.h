// Finds a table's header row, under any title, and the separator of its cells.
#pragma once

#include "ingest/rows.h"
#include "ingest/settings.h"

// Leaves the headings in `rows` and the source after them. Counts the lines with text above them.
bool header_find(Source *source, const ImportSettings *settings, Rows *rows, size_t *skipped);

bool is_units_row(const Rows *rows);
