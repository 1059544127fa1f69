// Groups scans into images: the step of rssi2img, as the stage and locate both run it.
#pragma once

#include "stream/record.h"
#include "stream/value.h"

// Scans share an image only if they agree in all of these.
#define IMAGE_GROUP_FIELDS (BIT(FIELD_DEVICE) | BIT(FIELD_SERIES) | PLACE_FIELDS)

typedef struct Imager Imager;

// Sets *imager first, even on failure.
bool imager_load(Imager **imager, const Value *fitted);
const Names *imager_anchors(const Imager *imager);

// Draws this anchor as if the survey's typical reading had come. False if it is unknown.
bool imager_ignore(Imager *imager, Text anchor);

// Takes scans and ticks. Each image goes to the sink, as a scan with `image`, once it is complete.
// A scan that is an image already goes there at once.
bool imager_add(Imager *imager, const Record *record, RecordSink sink);

// Draws what is left, and counts on stderr what was padded or skipped.
bool imager_finish(Imager *imager, RecordSink sink);
void imager_free(Imager *imager);
