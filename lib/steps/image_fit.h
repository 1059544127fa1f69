// Learns the layout of a survey's images.
#pragma once

#include "steps/canvas.h"
#include "stream/spool.h"

// Call it on each scan of the survey as it is read, so that too many anchors are refused at once.
bool image_layout_observe(ImageLayout *layout, const Record *scan);

// Takes a layout that has its anchors, white_dbm, and any of rows, powers and gap; fills the rest.
bool image_layout_fit(ImageLayout *layout, Spool *survey);
