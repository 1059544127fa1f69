// The anchors that a module polls: taking a reading from one, and giving each its power back.
#pragma once

#include "base/throttle.h"
#include "radio/module.h"

enum { HIGHEST_POWER = 4, NO_POWER = -1 };

typedef struct {
    uint64_t address;
    char *name;
    int own_power; // as first read; nothing is written before that
    int power;     // as last confirmed
    int wanted_power;
    bool needs_restoring;
    size_t lost_in_a_row;
    bool is_silent;
    Throttle reports;
} Anchor;

// A zeroed Anchors is empty and ready.
typedef struct {
    Anchor *items;
    size_t count, capacity;
    size_t spoiled_count; // polls that other traffic kept from giving a reading
    size_t refused_count;
} Anchors;

// Takes ADDRESS or NAME=ADDRESS, or several with commas between.
bool anchors_parse(Anchors *anchors, const char *list);
void anchors_add(Anchors *anchors, uint64_t address); // unless it is there; named by its address

// Takes one reading at this power. *dbm is NaN if the poll was lost.
Wait anchor_poll(Anchors *anchors, Anchor *anchor, Module *module, int power, double *dbm);

// One pass over those that need it, or only over the ones among them that are answering.
Wait anchors_restore(Anchors *anchors, Module *module, bool only_answering);
void anchors_report_unrestored(const Anchors *anchors);
void anchors_free(Anchors *anchors);
