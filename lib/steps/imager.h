// Groups scans into images: the step of rssi2img, as the stage and locate both run it.
#pragma once

#include "stream/record.h"
#include "stream/value.h"

typedef struct Imager Imager;

// Sets *imager first, even on failure.
bool imager_load(Imager **imager, const Value *fitted);
const Names *imager_anchors(const Imager *imager);

// Draws this anchor as if the survey's typical reading had come. False if it is unknown.
bool imager_ignore(Imager *imager, Text anchor);

// Takes scans and ticks. Each image goes to the sink, as a scan with `image`, once it is complete.
bool imager_add(Imager *imager, const Record *record, RecordSink sink);
bool imager_finish(Imager *imager, RecordSink sink);
void imager_free(Imager *imager);
