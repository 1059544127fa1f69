// Every picture that loc-plot draws. Each reads the stage's inputs and fills the figure.
#pragma once

#include "eval/inputs.h"
#include "ingest/anchor_file.h"
#include "plot/figure.h"
#include "plot/plan.h"

#define ANY_FLOOR INT64_MIN

typedef struct {
    Stage *stage;
    Words names;
    Plan plan;
    AnchorFile anchors;
    Words chosen_anchors;
    int64_t floor;
    int label; // an index into class_fields, or -1 for the first that was scored
} Request;

typedef bool Picture(Figure *figure, const Request *request);

Picture draw_fixes, draw_tracks;                            // trails.c
Picture draw_coverage, draw_signal, draw_error_map;         // heat.c
Picture draw_zones;                                         // zones.c
Picture draw_sorted_errors, draw_error_cdf, draw_confusion; // scores.c
Picture draw_loss, draw_accuracy, draw_rate_test, draw_k;   // training.c
Picture draw_images;                                        // sheet.c
