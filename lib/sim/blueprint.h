// The floorplan of a simulated site, as a user would bring one.
#pragma once

#include "sim/building.h"

// A grey PNG, 50 pixels to the metre, with the origin at pixel (25, 25) and y running down.
bool blueprint_write(const Building *building, Buffer *png);
