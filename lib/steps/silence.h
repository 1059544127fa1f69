// Reports anchors that fall silent while others are still heard, by the stream's own times.
#pragma once

#include "base/roster.h"
#include "base/throttle.h"
#include "stream/head.h"
#include "stream/record.h"

// Zero it, set the limit and call silence_start().
typedef struct {
    double limit; // seconds; 0 reports nothing
    Roster *anchors;
    double heard_at;  // when any anchor was last heard
    double listening; // seconds so far in which something was being heard
    Throttle reports;
} SilenceWatch;

void silence_start(SilenceWatch *watch);
void silence_expect(SilenceWatch *watch,
                    const Head *model); // its anchors count even if never heard
void silence_watch(SilenceWatch *watch, const Record *record);
void silence_free(SilenceWatch *watch);
