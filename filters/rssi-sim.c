#include "base/anchor.h"
#include "cli/stage.h"
#include "sim/blueprint.h"
#include "sim/campaign.h"

static struct {
    int64_t site, seed, rooms, floors, anchors, powers, points, series, readings, scattered, walk;
    bool packets;
    const char *anchors_out, *plan_out;
} settings = {.site = 1,
              .seed = 1,
              .floors = 1,
              .anchors = 6,
              .powers = 1,
              .points = 36,
              .series = 3,
              .readings = 12};

#define COUNT_OPTION(name, target, limit, help)                                                    \
    { name, "N", help, .integer = (target), .lowest = 1, .highest = (limit) }

static const Option options[] = {
    {"site", "N", "seed of the building and its radio map", .integer = &settings.site,
     .highest = UINT32_MAX},
    {"seed", "N", "seed of the noise and of the places visited", .integer = &settings.seed,
     .highest = UINT32_MAX},
    COUNT_OPTION("anchors", &settings.anchors, ANCHOR_LIMIT, "anchors in the building"),
    COUNT_OPTION("floors", &settings.floors, 50, "floors"),
    COUNT_OPTION("rooms", &settings.rooms, 100000,
                 "rooms on a floor (default: one per anchor, at least 6)"),
    COUNT_OPTION("powers", &settings.powers, FULL_POWER + 1, "power levels"),
    COUNT_OPTION("points", &settings.points, 1e8, "points of the survey"),
    COUNT_OPTION("series", &settings.series, 1e4, "visits to each point, on different days"),
    COUNT_OPTION("readings", &settings.readings, 1e8, "scans per visit and power"),
    COUNT_OPTION("scattered", &settings.scattered, 1e12,
                 "write N scans at random places, not a survey"),
    {"walk", "SECONDS", "write a walk, not a survey", .integer = &settings.walk, .lowest = 1,
     .highest = 1e12},
    {"packets", NULL, "write packets, not scans", .flag = &settings.packets},
    {"anchors-out", "FILE", "write the anchors' positions as CSV", .text = &settings.anchors_out,
     .unrecorded = true},
    {"plan-out", "FILE", "write the floorplan as PNG", .text = &settings.plan_out,
     .unrecorded = true},
    {0},
};

static const Command command = {
    .name = "rssi-sim",
    .summary = "Simulate a survey, scattered scans or a walk in a seeded building.",
    .options = options,
};

static bool write_beside(const char *path, bool (*write)(const Building *, Buffer *),
                         const Building *building) {
    Output output = {0};
    const bool ok = path == NULL || (output_open(&output, path, OUTPUT_REPLACE) &&
                                     write(building, &output.buffer) && output_close(&output));
    output_free(&output);
    return ok;
}

static bool simulate(Campaign *campaign) {
    if (settings.walk > 0) {
        return campaign_walk(campaign, (size_t)settings.walk);
    }
    if (settings.scattered > 0) {
        return campaign_scatter(campaign, (size_t)settings.scattered);
    }
    return campaign_survey(campaign, (size_t)settings.points, (size_t)settings.series,
                           (size_t)settings.readings);
}

int main(int argc, char **argv) {
    Stage stage;
    stage_start(&stage, &command, argc, argv);
    if (settings.walk > 0 && settings.scattered > 0) {
        usage_error("give --walk or --scattered, not both");
    }
    if (settings.rooms == 0) {
        settings.rooms = (int64_t)larger(6, (size_t)(settings.anchors / settings.floors));
    }
    Building building;
    building_lay_out(&building, (uint64_t)settings.site, (size_t)settings.rooms,
                     (size_t)settings.floors, (size_t)settings.anchors);
    Campaign campaign = {.power_count = (size_t)settings.powers,
                         .as_packets = settings.packets,
                         .output = &stage.output};
    receiver_start(&campaign.receiver, &building, (uint64_t)settings.seed);
    const bool ok = stage_open_output(&stage, WRITES_STREAM) &&
                    write_beside(settings.anchors_out, building_write_anchors, &building) &&
                    write_beside(settings.plan_out, blueprint_write, &building) &&
                    stage_write_head(&stage, NULL) && simulate(&campaign);
    receiver_free(&campaign.receiver);
    building_free(&building);
    return stage_finish(&stage, ok);
}
