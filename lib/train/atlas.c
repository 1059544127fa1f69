#include "train/atlas.h"

#include "train/coverage.h"

enum { PLACE_LIMIT = 2400, TABLE_LIMIT = 4 << 20 };

#define CROWD_WIDTH 0.6F // in pitches

// A place counts for less where they lie thick, or the middle of a site would outvote its edges.
static void share_ground(Atlas *atlas, const Survey *survey) {
    const Places *places = &atlas->places;
    const float width = CROWD_WIDTH * atlas->cells.pitch;
    atlas->shares = NEW(float, places->count);
    for (size_t place = 0; place < places->count; place++) {
        const int64_t floor = places_floor(places, &survey->site, place);
        float crowd = survey->spatial ? 0 : 1;
        for (size_t other = 0; survey->spatial && other < places->count; other++) {
            const float apart = spot_squared_distance(places->spots[place], places->spots[other]);
            if (apart < 9 * width * width && places_floor(places, &survey->site, other) == floor) {
                crowd += expf(-0.5F * apart / (width * width));
            }
        }
        atlas->shares[place] = 1 / crowd;
    }
}

void atlas_draw(Atlas *atlas, const Lesson *lesson) {
    const Survey *survey = lesson->survey;
    const size_t anchors = survey->frame.norm->anchors.count;
    const size_t limit = smaller(PLACE_LIMIT, TABLE_LIMIT / anchors);
    *atlas = (Atlas){0};
    cells_form(&atlas->cells, lesson, CELLS_WITHIN_AREAS, smaller(USUAL_CELL_LIMIT, limit));
    cells_to_places(&atlas->cells, survey->spatial, limit, &atlas->places);
    tally_readings(&atlas->tally, &atlas->cells, survey->frame.norm);
    share_ground(atlas, survey);
    atlas->signals = NEW(Signal, atlas->places.count * anchors);
    Coverage coverage = {survey, &atlas->cells, &atlas->tally, &atlas->places};
    coverage_start(&coverage);
    for (size_t anchor = 0; anchor < anchors; anchor++) {
        coverage_fit(&coverage, anchor);
        for (size_t place = 0; place < atlas->places.count; place++) {
            atlas->signals[place * anchors + anchor] =
                (Signal){coverage.levels[place], coverage.chances[place]};
        }
    }
    coverage_free(&coverage);
}

void atlas_free(Atlas *atlas) {
    cells_free(&atlas->cells);
    places_free(&atlas->places);
    tally_free(&atlas->tally);
    free(atlas->shares);
    free(atlas->signals);
}
