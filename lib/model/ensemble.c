#include "model/ensemble.h"

#include "base/anchor.h"
#include "math/arrays.h"
#include "math/threads.h"

#define BELIEF_FLOOR 1e-3F
#define MATCHED_AREA_SHARE 0.8F // leaves the other members their doubts
#define FOREIGN_NOVELTY 3.0F

static bool load_input(Ensemble *ensemble, const ModelFile *file) {
    const Value *input = model_file_part(file, "input", 0);
    Frame *frame = &ensemble->frame;
    ensemble->custom = value_is_true(value_find(input, "custom"));
    ensemble->always_changed = value_is_true(value_find(input, "always_changed"));
    if (!get_size(input, "width", 1, RECORD_SIZE_LIMIT / sizeof(float), &frame->width) ||
        !chain_load(&ensemble->chain, &file->head)) {
        return false;
    }
    frame->site = &ensemble->site;
    frame->norm = ensemble->custom ? NULL : ensemble->chain.norm;
    return ensemble->custom || ensemble->chain.width == frame->width ||
           fail("its steps do not give the features that its members take");
}

static bool load_members(Ensemble *ensemble, const ModelFile *file) {
    const Value *part = NULL;
    ensemble->judge = ensemble->recogniser = NOT_FOUND;
    while ((part = model_file_part(file, "member", ensemble->member_count)) != NULL) {
        const size_t index = ensemble->member_count;
        if (index == MEMBER_LIMIT) {
            return fail("it has more than %d members", MEMBER_LIMIT);
        }
        Member *member = &ensemble->members[ensemble->member_count++];
        if (!member_load(member, part, &ensemble->frame)) {
            return false;
        }
        ensemble->weights.spots[index] = member->weight;
        ensemble->weights.areas[index] = member->area_weight;
        if (member->kind == &radio_map_member) {
            ensemble->map = member->state;
            ensemble->map_share = member->weight;
        }
        if (value_number(value_find(part, "match_limit")) > 0) {
            ensemble->recogniser = index;
        }
        if (value_is_true(value_find(part, "judges")) && ensemble->calibration.novelty_limit > 0) {
            ensemble->judge = index;
        }
    }
    return true;
}

bool ensemble_load(Ensemble *ensemble, const ModelFile *file) {
    return site_load(&ensemble->site, model_file_part(file, "site", 0)) &&
           calibration_load(&ensemble->calibration, model_file_part(file, "calibration", 0)) &&
           load_input(ensemble, file) && load_members(ensemble, file);
}

bool ensemble_ignore(Ensemble *ensemble, Text anchor) {
    if (ensemble->map == NULL) {
        return fail(
            "this model sees only a custom stage's features, so it cannot ignore an anchor");
    }
    Norm *norm = ensemble->chain.norm;
    const size_t index = anchor_find(&norm->anchors, anchor);
    if (index == NOT_FOUND) {
        return fail("the model has no anchor '%.*s'; rssi-info lists them", SHOWN(anchor));
    }
    norm->ignored[index] = true;
    return true;
}

void ensemble_prepare_belief(Ensemble *ensemble) {
    if (ensemble->site.regresses && ensemble->map_share > 0) {
        ground_lay(&ensemble->ground, &ensemble->site, &ensemble->map->places);
    }
}

float scan_novelty(const Fingerprint *print, float novelty) {
    if (print->foreign_count == 0) {
        return novelty;
    }
    const float share = (float)print->foreign_count / (float)(print->foreign_count + print->count);
    return novelty + FOREIGN_NOVELTY * powf(share, 8);
}

static void list_candidates(const Site *site, const float *probabilities, Fix *fix) {
    for (size_t area = 0; area < site->area_count; area++) {
        const float probability = probabilities[area];
        const bool full = fix->candidate_count == BELIEF_LIMIT;
        if (probability < BELIEF_FLOOR ||
            (full && probability <= fix->candidates[BELIEF_LIMIT - 1].probability)) {
            continue;
        }
        size_t at = full ? BELIEF_LIMIT - 1 : fix->candidate_count++;
        for (; at > 0 && fix->candidates[at - 1].probability < probability; at--) {
            fix->candidates[at] = fix->candidates[at - 1];
        }
        fix->candidates[at] = (Candidate){&site->areas[area], fminf(probability, 1)};
    }
}

static void name_area(const Ensemble *ensemble, float *probabilities, bool with_belief, Fix *fix) {
    const Site *site = &ensemble->site;
    const double sharpness = ensemble->calibration.sharpness;
    if (sharpness > 0) {
        sharpen(probabilities, site->area_count, sharpness);
    }
    double confidence = 0;
    fix->place = site->areas[likeliest_area(site, probabilities, &confidence)];
    fix->confidence = sharpness > 0 ? confidence : NAN;
    if (with_belief) {
        list_candidates(site, probabilities, fix);
    }
}

static void conclude(const Ensemble *ensemble, const Opinion *opinions, size_t stride,
                     Opinion *blended, bool with_belief, Fix *fix) {
    const Site *site = &ensemble->site;
    const Calibration *calibration = &ensemble->calibration;
    fix->status = STATUS_OK;
    fix->radius = fix->confidence = NAN;
    fix->candidate_count = fix->sketch.rows = 0;
    fix->place = site->areas[0];
    const Opinion *match = ensemble->recogniser != NOT_FOUND
                               ? &opinions[ensemble->recogniser * stride]
                               : &(Opinion){0};
    bool usable = true;
    if (site->area_count > 1) {
        blend_areas(opinions, stride, ensemble->weights.areas, ensemble->member_count,
                    site->area_count, blended);
        usable = blended->has_areas;
        if (match->recognition > 0) {
            const float share = MATCHED_AREA_SHARE * match->recognition;
            floats_blend(blended->areas, 1 - share, share, match->areas, site->area_count);
        }
        name_area(ensemble, blended->areas, with_belief, fix);
    }
    if (site->regresses) {
        blend_spots(opinions, stride, ensemble->weights.spots, ensemble->member_count, blended);
        site_place(site, spot_between(blended->spot, match->spot, match->recognition), &fix->place);
        const double radius =
            (calibration->radius_base + calibration->radius_slope * blended->spread) *
            widening(ensemble->map != NULL ? blended->novelty : 0);
        fix->radius = radius > 0 ? radius * site->unit : NAN;
        const double reach = fabs(fix->place.x) + fabs(fix->place.y) + fabs(fix->place.z);
        usable = usable && blended->has_spot && reach < LABEL_NUMBER_LIMIT && !isinf(radius);
    }
    if (!usable) { // only features that overflow a member come to this
        *fix = (Fix){STATUS_NO_SIGNAL, .radius = NAN, .confidence = NAN, .truth = fix->truth};
    }
}

void ensemble_answer(const Ensemble *ensemble, const Queries *queries, bool with_belief,
                     Fix *fixes) {
    static _Thread_local Scratch opinion_room, area_room, score_room;
    const size_t count = queries->count;
    const size_t areas = ensemble->site.area_count;
    const size_t total = count * ensemble->member_count;
    Opinion *opinions = scratch_reserve(&opinion_room, total, sizeof *opinions);
    float *probabilities = scratch_reserve(&area_room, (total + 1) * areas, sizeof(float));
    const size_t places = ensemble->ground.places != NULL ? ensemble->ground.places->count : 0;
    float *scores = scratch_reserve(&score_room, count * places, sizeof *scores);
    for (size_t m = 0; m < ensemble->member_count; m++) {
        const Member *member = &ensemble->members[m];
        for (size_t i = m * count; i < (m + 1) * count; i++) {
            opinions[i] = (Opinion){.areas = probabilities + i * areas,
                                    .scores = places > 0 ? scores + i % count * places : NULL};
        }
        if (member->weight > 0 || member->area_weight > 0 || m == ensemble->judge ||
            m == ensemble->recogniser) {
            member->kind->opine(member->state, queries, opinions + m * count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bool is_judged = ensemble->judge != NOT_FOUND;
        Opinion blended = {.novelty = is_judged ? opinions[ensemble->judge * count + i].novelty : 0,
                           .areas = probabilities + total * areas};
        conclude(ensemble, opinions + i, count, &blended, with_belief, &fixes[i]);
        if (places > 0 && fixes[i].status == STATUS_OK) {
            fixes[i].sketch.share = ensemble->map_share;
            ground_draw(&ensemble->ground, scores + i * places, &fixes[i]);
        }
        if (is_judged && fixes[i].status == STATUS_OK &&
            scan_novelty(&queries->prints[i], blended.novelty) >
                ensemble->calibration.novelty_limit) {
            fixes[i].status = STATUS_UNKNOWN;
        }
    }
}

void ensemble_free(Ensemble *ensemble) {
    for (size_t i = 0; i < ensemble->member_count; i++) {
        member_free(&ensemble->members[i]);
    }
    ground_free(&ensemble->ground);
    site_free(&ensemble->site);
    chain_free(&ensemble->chain);
}
