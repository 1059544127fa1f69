#include "train/survey.h"

const char *const target_names[] = {"all", "zone", "point", "floor", NULL};

bool survey_start(Survey *survey, const Head *head) {
    survey->frame.site = &survey->site;
    survey->zones_are_clusters = zones_are_clusters(head);
    const bool ok = chain_load(&survey->chain, head);
    survey->replayed = NEW(float, survey->chain.widest);
    survey->spare = NEW(float, survey->chain.widest);
    return ok;
}

// Replays the known steps on the scan's own readings, to notice a stage that locate could not
// repeat.
static bool check_replay(Survey *survey, const Record *scan, Row *row, const float *features) {
    const Chain *chain = &survey->chain;
    if (chain->norm != NULL) {
        row->print = norm_read(chain->norm, scan);
        row->silent = row->print.count == 0 && record_has(scan, FIELD_RSSI);
        RESERVE(survey->heard, survey->heard_capacity, survey->heard_count + row->print.count);
        memcpy(survey->heard + survey->heard_count, row->print.heard,
               row->print.count * sizeof(Heard));
        survey->heard_count += row->print.count;
        norm_spread(chain->norm, &row->print, survey->replayed);
    } else if (chain->count > 0 &&
               !chain->steps[0].kind->from_record(chain->steps[0].state, scan, survey->replayed)) {
        return false;
    }
    const bool same = chain->width == survey->frame.width &&
                      features_agree(chain_continue(chain, 1, survey->replayed, survey->spare),
                                     features, chain->width);
    survey->changed_count += !same;
    survey->unchanged_count += same && row->print.count > 1;
    return true;
}

bool survey_add(Survey *survey, const Record *record) {
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN);
    }
    if (survey->count == 0) {
        survey->frame.width = record->feature_count;
    }
    const size_t width = survey->frame.width;
    RESERVE(survey->rows, survey->capacity, survey->count + 1);
    RESERVE(survey->features, survey->feature_capacity, (survey->count + 1) * width);
    float *features = survey->features + survey->count * width;
    Row *row = &survey->rows[survey->count];
    *row =
        (Row){.labels = record->labels, .first_heard = survey->heard_count, .index = survey->count};
    survey->count++;
    labels_keep(&row->labels, &survey->texts);
    if (survey->zones_are_clusters) {
        zone_tally_add(&survey->zones, &row->labels);
    }
    return take_features(record, width, features) && check_replay(survey, record, row, features);
}

static size_t count_with(const Survey *survey, Field field) {
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        count += has_label(&survey->rows[i].labels, field);
    }
    return count;
}

// The label that a row must have to be of use.
static bool choose_needed(const Survey *survey, Target target, Field *needed) {
    static const Field fields[] = {FIELD_X, FIELD_ZONE, FIELD_POINT, FIELD_FLOOR};
    *needed = fields[target];
    if (target != TARGET_ALL) {
        return count_with(survey, *needed) > 0 ||
               fail("no scan has a %s; label the survey, or choose another --label",
                    target_names[target]);
    }
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const size_t count = count_with(survey, fields[i]);
        if (count > 2 * most) { // a later choice must cover far more of the survey
            most = count;
            *needed = fields[i];
        }
    }
    return most > 0 || fail("no scan has x and y, a zone, a point or a floor; label the survey");
}

static void add_position(Labels *sum, const Labels *labels, double share) {
    sum->x += (labels->x - sum->x) * share;
    sum->y += (labels->y - sum->y) * share;
    sum->z += (labels->z - sum->z) * share;
}

static void keep_useful_rows(Survey *survey, Field needed) {
    size_t kept = 0;
    size_t labelled = 0;
    for (size_t i = 0; i < survey->count; i++) {
        Row row = survey->rows[i];
        if (!has_label(&row.labels, needed)) {
            continue;
        }
        add_position(&survey->site.centroid, &row.labels, 1 / (double)++labelled);
        if (!row.silent) {
            row.print.heard = survey->heard == NULL ? NULL : survey->heard + row.first_heard;
            survey->rows[kept++] = row;
        }
    }
    if (labelled < survey->count) {
        note("skipped %zu scans with no %s", survey->count - labelled,
             needed == FIELD_X ? "x and y" : field_names[needed].data);
    }
    if (kept < labelled) {
        note("skipped %zu scans that heard no anchor", labelled - kept);
    }
    survey->count = kept;
}

static bool set_frame(Survey *survey) {
    Site *site = &survey->site;
    const size_t heights = count_with(survey, FIELD_Z);
    site->unit = 1;
    if (count_with(survey, FIELD_X) < survey->count) {
        site->centroid = (Labels){0};
        return true;
    }
    if (heights > 0 && heights < survey->count) {
        return fail("only %zu of %zu scans have z; give it to all or to none", heights,
                    survey->count);
    }
    site->centroid.has = heights > 0 ? POSITION_FIELDS : POSITION_FIELDS & ~BIT(FIELD_Z);
    double squares = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const Labels *labels = &survey->rows[i].labels;
        squares += pow(labels->x - site->centroid.x, 2) + pow(labels->y - site->centroid.y, 2) +
                   pow(labels->z - site->centroid.z, 2);
    }
    site->unit = squares > 0 ? sqrt(squares / (double)survey->count) : 1;
    for (size_t i = 0; i < survey->count; i++) {
        survey->rows[i].spot = site_spot(site, &survey->rows[i].labels);
    }
    return true;
}

static bool name_areas(Survey *survey, FieldSet fields) {
    Site *site = &survey->site;
    Names keys = {0};
    Buffer key = {0};
    size_t *sizes = NEW(size_t, smaller(survey->count, AREA_LIMIT));
    site->areas = NEW(Labels, smaller(survey->count, AREA_LIMIT));
    for (size_t i = 0; i < survey->count; i++) {
        Row *row = &survey->rows[i];
        key.size = 0;
        labels_pack(&key, &row->labels, fields);
        row->area = (uint32_t)names_add(&keys, buffer_text(&key));
        if (keys.count > AREA_LIMIT) {
            break;
        }
        Labels *area = &site->areas[row->area];
        labels_copy(area, &row->labels, fields);
        area->has |= site->centroid.has;
        add_position(area, &row->labels, 1 / (double)++sizes[row->area]);
    }
    site->area_count = keys.count;
    names_free(&keys);
    buffer_free(&key);
    free(sizes);
    return site->area_count <= AREA_LIMIT ||
           fail("the survey names more than %d zones or points; group them", AREA_LIMIT);
}

static bool has_several_spots(const Survey *survey) {
    for (size_t i = 1; i < survey->count; i++) {
        if (spot_squared_distance(survey->rows[i].spot, survey->rows[0].spot) > 0) {
            return true;
        }
    }
    return false;
}

bool survey_finish(Survey *survey, Target target) {
    if (survey->count == 0) {
        return fail("the input holds no scans, so there is nothing to learn");
    }
    Field needed = FIELD_X;
    if (!choose_needed(survey, target, &needed)) {
        return false;
    }
    keep_useful_rows(survey, needed);
    if (survey->count == 0) {
        return fail("no labelled scan heard an anchor; check the survey with rssi-info");
    }
    const Field named = needed == FIELD_X ? FIELD_ZONE : needed;
    if (!set_frame(survey) || !name_areas(survey, BIT(named) | BIT(FIELD_FLOOR))) {
        return false;
    }
    const bool spread_out = has_several_spots(survey);
    survey->site.regresses = needed == FIELD_X && spread_out;
    survey->spatial = spread_out && needed != FIELD_POINT;
    if (!survey->site.regresses && survey->site.area_count < 2) {
        return fail("the survey has one %s only; it takes two or more to tell places apart",
                    needed == FIELD_X ? "point" : field_names[needed].data);
    }
    survey->frame.norm = survey_is_custom(survey) ? NULL : survey->chain.norm;
    return true;
}

void survey_pack(Buffer *model, const Survey *survey) {
    Map input = map_begin_record(model, "input");
    pack_size(map_key(&input, "width"), survey->frame.width);
    pack_bool(map_key(&input, "custom"), survey_is_custom(survey));
    pack_bool(map_key(&input, "always_changed"),
              survey->unchanged_count == 0 && survey_is_custom(survey));
    site_pack(model, &survey->site);
    if (survey->zones_are_clusters) {
        zone_tally_pack(model, &survey->zones);
    }
}

void survey_free(Survey *survey) {
    chain_free(&survey->chain);
    site_free(&survey->site);
    free(survey->rows);
    free(survey->features);
    free(survey->heard);
    free(survey->replayed);
    free(survey->spare);
    names_free(&survey->texts);
    zone_tally_free(&survey->zones);
}
