// The three ways of taking simulated readings: a survey, scattered scans, a walk.
#pragma once

#include "base/output.h"
#include "sim/propagation.h"

typedef struct {
    Receiver receiver;
    size_t power_count; // 1 leaves `power` out
    bool as_packets;
    Output *output;
} Campaign;

bool campaign_survey(Campaign *campaign, size_t points, size_t series, size_t readings);
bool campaign_scatter(Campaign *campaign, size_t scans);
bool campaign_walk(Campaign *campaign, size_t seconds);
