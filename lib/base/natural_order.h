// Sorts names as people do.
#pragma once

#include "base/names.h"

// Renumbers names so that "P2" precedes "P10". Returns each old number's new one, to be freed.
size_t *names_sort_naturally(Names *names);
