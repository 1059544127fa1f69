// Learns the layout of a survey's images.
#pragma once

#include "steps/canvas.h"
#include "stream/spool.h"

// Takes a layout that has white_dbm, and any of rows, powers and gap; fills in the rest.
bool image_layout_fit(ImageLayout *layout, Spool *survey);
