// Equal panels that show one floor to scale. The axes are turned and flipped by quarters so that
// the plan, if there is one, stands as nearly as possible the way its owner knows it.
#pragma once

#include "plot/chart.h"
#include "plot/scene.h"

enum { PANEL_LIMIT = 12, LABEL_LIMIT = 128 };

typedef struct {
    Figure *figure;
    const Scene *scene;
    Chart chart;  // the current panel
    bool swapped; // y runs across
    char titles[2][48];
    size_t panel, panel_count, columns;
    Box all; // around every panel
    Box labels[LABEL_LIMIT];
    size_t label_count;
} SiteMap;

// `margin` is the room to leave around the scene's points, in their units.
bool map_start(SiteMap *map, Figure *figure, const Scene *scene, size_t panels, double margin);

// Draw between these two. What comes before map_paint_plan() lies under the plan's lines.
void map_begin_panel(SiteMap *map, Text caption);
void map_paint_plan(const SiteMap *map);
void map_end_panel(SiteMap *map);

Point map_point(const SiteMap *map, Point place);

// Writes the text on or beside a point of the panel, unless it would cover an earlier label.
void map_label(SiteMap *map, Point at, Text text, Lettering lettering);

// Marks the anchors of --anchors that are on this floor; all of them if `only` is NULL.
void map_paint_anchors(SiteMap *map, const Text *only);
