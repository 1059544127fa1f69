#include "train/augment.h"

enum { SOURCE_CELLS = 4, NORMALS = 4096, TRIES_FOR_SAME_POWER = 6 };

#define MOVED_SHARE 0.7F // of all scans
#define MIXED_SHARE 0.7F // of the rest
#define MOST_MIXED 0.5F
#define NOISE 3.0F     // dB, of each reading
#define NEW_NOISE 4.0F // more, of one that only the atlas vouches for
#define OFFSET 3.5F    // dB, of the whole scan
#define MOST_LOST 0.3F
#define STRAY_SHARE 0.15F // of scans in which some anchors are heard out of place
#define STRAYS 0.1F       // of the anchors, in those
#define FAINTEST 0.5F

// Without coordinates, any stretches of the same area.
static Partners find_partners(Augmenter *augmenter, const Cell *cell) {
    const Survey *survey = augmenter->lesson->survey;
    const Cells *cells = augmenter->cells;
    Partners partners = {0};
    if (survey->spatial) {
        partners.count = cells_near(cells, cell, PARTNER_CELLS, partners.cells);
        return partners;
    }
    for (size_t left = PARTNER_CELLS * survey->site.area_count;
         left > 0 && partners.count < PARTNER_CELLS; left--) {
        const size_t other = random_below(augmenter->random, cells->count);
        partners.cells[partners.count] = other;
        partners.count += cells->items[other].area == cell->area;
    }
    return partners;
}

static void find_sources(Augmenter *augmenter) {
    const Places *places = &augmenter->atlas.places;
    const Site *site = &augmenter->lesson->survey->site;
    augmenter->sources = NEW(Partners, places->count);
    for (size_t i = 0; i < places->count; i++) {
        const Cell here = {places->spots[i], .floor = places_floor(places, site, i)};
        Partners *sources = &augmenter->sources[i];
        sources->count = cells_near(augmenter->cells, &here, SOURCE_CELLS, sources->cells);
    }
}

void augmenter_start(Augmenter *augmenter, Lesson *lesson) {
    const Survey *survey = lesson->survey;
    const size_t anchors = survey->frame.norm != NULL ? survey->frame.norm->anchors.count : 0;
    *augmenter = (Augmenter){lesson, &lesson->random, .cells = &augmenter->atlas.cells};
    if (anchors > 0 && survey->spatial) {
        atlas_draw(&augmenter->atlas, lesson);
        find_sources(augmenter);
    } else {
        cells_form(&augmenter->atlas.cells, lesson, CELLS_WITHIN_AREAS, USUAL_CELL_LIMIT);
    }
    augmenter->partners = NEW(Partners, augmenter->cells->count);
    for (size_t i = 0; i < augmenter->cells->count; i++) {
        augmenter->partners[i] = find_partners(augmenter, &augmenter->cells->items[i]);
    }
    augmenter->normals = NEW(float, NORMALS);
    random_fill_normals(augmenter->random, augmenter->normals, NORMALS);
    augmenter->marks = NEW(float, anchors);
    augmenter->heard = NEW(Heard, anchors + 1);
}

float augmenter_normal(Augmenter *augmenter) {
    return augmenter->normals[random_bits(augmenter->random) % NORMALS];
}

static float uniform(Augmenter *augmenter) {
    return (float)random_uniform(augmenter->random);
}

static const Row *any_row(Augmenter *augmenter, size_t cell) {
    const Cell *from = &augmenter->cells->items[cell];
    return from->rows[random_below(augmenter->random, from->count)];
}

static const Row *partner_of(Augmenter *augmenter, size_t cell, const Row *row) {
    const Partners *partners = &augmenter->partners[cell];
    for (int tries = 0; partners->count > 0 && tries < TRIES_FOR_SAME_POWER; tries++) {
        const Row *other =
            any_row(augmenter, partners->cells[random_below(augmenter->random, partners->count)]);
        if (other->print.level == row->print.level) {
            return other;
        }
    }
    return row;
}

// An anchor that both heard is interpolated; one that only one heard is kept with that one's share.
static size_t mix(Augmenter *augmenter, const Fingerprint *own, const Fingerprint *other,
                  float share) {
    float *others = augmenter->marks;
    Heard *heard = augmenter->heard;
    size_t count = 0;
    for (size_t i = 0; i < other->count; i++) {
        others[other->heard[i].anchor] = other->heard[i].strength;
    }
    for (size_t i = 0; i < own->count; i++) {
        const Heard reading = own->heard[i];
        const float rival = others[reading.anchor];
        heard[count] =
            (Heard){reading.anchor,
                    reading.strength + (rival > 0 ? share * (rival - reading.strength) : 0)};
        count += rival > 0 || uniform(augmenter) >= share;
        others[reading.anchor] = 0;
    }
    for (size_t i = 0; i < other->count; i++) {
        heard[count] = other->heard[i];
        count += others[other->heard[i].anchor] > 0 && uniform(augmenter) < share;
        others[other->heard[i].anchor] = 0;
    }
    return count;
}

// Copies a tenth or so of some other scan's readings over this one's.
static size_t add_strays(Augmenter *augmenter, size_t count, size_t level) {
    const Lesson *lesson = augmenter->lesson;
    const Fingerprint *far = &lesson->rows[random_below(augmenter->random, lesson->count)]->print;
    Heard *heard = augmenter->heard;
    for (size_t i = 0; far->level == level && i < far->count; i++) {
        if (uniform(augmenter) < STRAYS) {
            size_t at = 0;
            while (at < count && heard[at].anchor != far->heard[i].anchor) {
                at++;
            }
            heard[at] = far->heard[i];
            count += at == count;
        }
    }
    return count;
}

static size_t disturb(Augmenter *augmenter, size_t count) {
    const float offset = OFFSET * augmenter_normal(augmenter);
    const float lost = MOST_LOST * uniform(augmenter);
    Heard *heard = augmenter->heard;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const float strength = heard[i].strength + offset + NOISE * augmenter_normal(augmenter);
        heard[kept] = (Heard){heard[i].anchor, strength > FAINTEST ? strength : FAINTEST};
        kept += uniform(augmenter) >= lost;
    }
    return kept > 0 ? kept : count > 0;
}

// A real scan keeps how it differs from its own cell's signals, which no model of noise would get
// right, and takes on those of another place.
static size_t move(Augmenter *augmenter, const Fingerprint *own, const Signal *from,
                   const Signal *to) {
    const Tally *tally = &augmenter->atlas.tally;
    const float power = (float)tally->power_offsets[own->level];
    Heard *heard = augmenter->heard;
    size_t count = 0;
    float excess = 0;
    for (size_t i = 0; i < own->count; i++) {
        const uint32_t anchor = own->heard[i].anchor;
        const float residual = own->heard[i].strength - from[anchor].level;
        augmenter->marks[anchor] = 1;
        excess += residual - power;
        heard[count] = (Heard){anchor, to[anchor].level + residual};
        count += uniform(augmenter) * from[anchor].chance <= to[anchor].chance;
    }
    const float offset = power + excess / (float)(own->count + 2);
    for (uint32_t anchor = 0; anchor < tally->anchors; anchor++) {
        const float gain = to[anchor].chance - from[anchor].chance;
        if (gain > 0.01F && augmenter->marks[anchor] == 0 &&
            uniform(augmenter) * (1 - from[anchor].chance) < gain) {
            const float noise = NEW_NOISE * augmenter_normal(augmenter);
            heard[count++] = (Heard){anchor, to[anchor].level + offset + noise};
        }
    }
    for (size_t i = 0; i < own->count; i++) {
        augmenter->marks[own->heard[i].anchor] = 0;
    }
    return count;
}

static Sample draw_moved(Augmenter *augmenter) {
    const Atlas *atlas = &augmenter->atlas;
    size_t place = 0;
    do {
        place = random_below(augmenter->random, atlas->places.count);
    } while (uniform(augmenter) > atlas->shares[place] || augmenter->sources[place].count == 0);
    const Partners *sources = &augmenter->sources[place];
    const size_t cell = sources->cells[random_below(augmenter->random, sources->count)];
    const Row *row = any_row(augmenter, cell);
    const size_t count =
        move(augmenter, &row->print, atlas_signals(atlas, cell), atlas_signals(atlas, place));
    return (Sample){row, atlas->places.spots[place], atlas->places.areas[place], {.count = count}};
}

static Sample draw_mixed(Augmenter *augmenter) {
    const size_t cell = random_below(augmenter->random, augmenter->cells->count);
    const Row *row = any_row(augmenter, cell);
    const Row *partner = uniform(augmenter) < MIXED_SHARE ? partner_of(augmenter, cell, row) : row;
    const float share = MOST_MIXED * uniform(augmenter);
    const size_t count = mix(augmenter, &row->print, &partner->print, share);
    return (Sample){
        row, spot_between(row->spot, partner->spot, share), row->area, {.count = count}};
}

Sample augmenter_draw(Augmenter *augmenter) {
    if (augmenter->lesson->survey->frame.norm == NULL) {
        const Row *row =
            any_row(augmenter, random_below(augmenter->random, augmenter->cells->count));
        return (Sample){row, row->spot, row->area};
    }
    const bool moves = augmenter->sources != NULL && uniform(augmenter) < MOVED_SHARE;
    Sample sample = moves ? draw_moved(augmenter) : draw_mixed(augmenter);
    const size_t level = sample.row->print.level;
    const size_t count = uniform(augmenter) < STRAY_SHARE
                             ? add_strays(augmenter, sample.print.count, level)
                             : sample.print.count;
    sample.print = (Fingerprint){augmenter->heard, disturb(augmenter, count), level};
    return sample;
}

void augmenter_free(Augmenter *augmenter) {
    atlas_free(&augmenter->atlas);
    free(augmenter->partners);
    free(augmenter->sources);
    free(augmenter->normals);
    free(augmenter->marks);
    free(augmenter->heard);
}
