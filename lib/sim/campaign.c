#include "sim/campaign.h"

#include "sim/walker.h"
#include "stream/emit.h"

#include <math.h>
#include <stdio.h>

enum { FOR_SCATTER = 48, DAY = 86400, SECONDS_BETWEEN_POINTS = 20, SECONDS_PER_POSTURE = 4 };

static const double START = 1767258000; // 2026-01-01 09:00 UTC

static Labels starting_labels(const char *device) {
    Labels labels = {0};
    label_set_number(&labels, FIELD_T, START);
    label_set_text(&labels, FIELD_DEVICE, text_of(device));
    return labels;
}

// The anchors are polled in turn during the first half of the second.
static void write_packets(Buffer *out, const Receiver *receiver, const Labels *labels) {
    Labels packet = *labels;
    for (size_t i = 0; i < receiver->count; i++) {
        packet.t = labels->t + round(500 * (double)i / (double)receiver->count) / 1000;
        emit_packet(out, &packet, receiver->readings[i]);
    }
}

// Takes one second, at the `turn`th power.
static bool take_scan(Campaign *campaign, Labels *labels, size_t turn) {
    int power = FULL_POWER;
    if (campaign->power_count > 1) {
        const double share =
            (double)(turn % campaign->power_count) / (double)(campaign->power_count - 1);
        power = (int)lround(FULL_POWER * share);
        label_set_number(labels, FIELD_POWER, power);
    }
    Receiver *receiver = &campaign->receiver;
    receiver_poll(receiver, power);
    if (campaign->as_packets) {
        write_packets(&campaign->output->buffer, receiver, labels);
    } else {
        emit_scan(&campaign->output->buffer, labels, receiver->heard, receiver->heard_count, 0);
    }
    labels->t++;
    return output_commit(campaign->output);
}

bool campaign_survey(Campaign *campaign, size_t points, size_t series, size_t readings) {
    const Building *building = campaign->receiver.building;
    Labels labels = starting_labels("surveyor");
    char name[24];
    for (size_t day = 0; day < series; day++) {
        label_set_number(&labels, FIELD_SERIES, (double)(day + 1));
        for (size_t point = 0; point < points; point++) {
            const Spot spot = building_survey_point(building, point, points);
            snprintf(name, sizeof name, "P%zu", point + 1);
            label_set_text(&labels, FIELD_POINT, text_of(name));
            building_label(building, &spot, &labels);
            receiver_move(&campaign->receiver, &spot, day, day * points + point);
            for (size_t i = 0; i < campaign->power_count * readings; i++) {
                if (!take_scan(campaign, &labels, i / readings)) {
                    return false;
                }
            }
            labels.t += SECONDS_BETWEEN_POINTS;
        }
        labels.t = START + DAY * ceil((labels.t - START) / DAY);
    }
    return true;
}

// A day and visits that no survey has.
static void move_afresh(Campaign *campaign, const Spot *spot, size_t visit, Labels *labels) {
    building_label(campaign->receiver.building, spot, labels);
    receiver_move(&campaign->receiver, spot, UINT64_MAX, UINT64_MAX - visit);
}

bool campaign_scatter(Campaign *campaign, size_t scans) {
    const Building *building = campaign->receiver.building;
    Random random = random_seeded(campaign->receiver.seed, FOR_SCATTER);
    Labels labels = starting_labels("tag");
    bool ok = true;
    for (size_t i = 0; ok && i < scans; i++) {
        const Room room =
            building_room(building, random_below(&random, building_room_count(building)));
        const Spot spot = building_random_spot(building, room, &random);
        move_afresh(campaign, &spot, i, &labels);
        ok = take_scan(campaign, &labels, i);
    }
    return ok;
}

bool campaign_walk(Campaign *campaign, size_t seconds) {
    Walker walker;
    walker_start(&walker, campaign->receiver.building, campaign->receiver.seed);
    Labels labels = starting_labels("tag");
    bool ok = true;
    for (size_t i = 0; ok && i < seconds; i++) {
        move_afresh(campaign, &walker.spot, i / SECONDS_PER_POSTURE, &labels);
        ok = take_scan(campaign, &labels, i);
        walker_advance(&walker, 1);
    }
    return ok;
}
