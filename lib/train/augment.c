#include "train/augment.h"

enum { CELL_LIMIT = 1200, NORMALS = 4096, TRIES_FOR_SAME_POWER = 6 };

#define MIXED_SHARE 0.7F
#define NOISE 3     // dB, of each reading
#define OFFSET 3.5F // dB, of the whole scan
#define MOST_LOST 0.3F
#define STRAY_SHARE 0.15F // of scans in which some anchors are heard out of place
#define FAINTEST 0.5F

void augmenter_start(Augmenter *augmenter, Lesson *lesson, float strength) {
    const Survey *survey = lesson->survey;
    const size_t anchors = survey->frame.norm != NULL ? survey->frame.norm->anchors.count : 0;
    *augmenter = (Augmenter){lesson, &lesson->random, strength};
    cells_form(&augmenter->cells, lesson, CELLS_WITHIN_AREAS, CELL_LIMIT);
    augmenter->partners = NEW(Partners, augmenter->cells.count);
    for (size_t i = 0; i < augmenter->cells.count; i++) {
        Partners *partners = &augmenter->partners[i];
        if (survey->spatial) {
            partners->count =
                cells_near(&augmenter->cells, i, (size_t)PARTNER_CELLS, partners->cells);
        }
        for (size_t tries = 0; !survey->spatial && partners->count < PARTNER_CELLS &&
                               tries < PARTNER_CELLS * survey->site.area_count;
             tries++) {
            const size_t other = random_below(augmenter->random, augmenter->cells.count);
            partners->cells[partners->count] = other;
            partners->count += augmenter->cells.items[other].area == augmenter->cells.items[i].area;
        }
    }
    augmenter->normals = NEW(float, NORMALS);
    for (size_t i = 0; i < NORMALS; i += 2) {
        augmenter->normals[i] = (float)random_normal(augmenter->random);
        augmenter->normals[i + 1] = -augmenter->normals[i];
    }
    augmenter->others = NEW(float, anchors);
    augmenter->heard = NEW(Heard, anchors + 1);
}

float augmenter_normal(Augmenter *augmenter) {
    return augmenter->normals[random_bits(augmenter->random) % NORMALS];
}

static float uniform(Augmenter *augmenter) {
    return (float)random_uniform(augmenter->random);
}

static const Row *any_row(Augmenter *augmenter, size_t cell) {
    const Cell *from = &augmenter->cells.items[cell];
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
    float *others = augmenter->others;
    Heard *heard = augmenter->heard;
    size_t count = 0;
    for (size_t i = 0; i < other->count; i++) {
        others[other->heard[i].anchor] = other->heard[i].strength;
    }
    for (size_t i = 0; i < own->count; i++) {
        const Heard reading = own->heard[i];
        const float rival = others[reading.anchor];
        const float s = 0 > uniform(augmenter) ? (uniform(augmenter) < share) : share;
        heard[count] = (Heard){reading.anchor,
                               reading.strength + (rival > 0 ? s * (rival - reading.strength) : 0)};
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
        if (uniform(augmenter) < 0.1F) {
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
    const float lost = MOST_LOST * uniform(augmenter) * augmenter->strength;
    const float noise = NOISE * augmenter->strength;
    const float gain = 1 + 0 * augmenter_normal(augmenter);
    const float cut = uniform(augmenter) < 0 ? 25 * uniform(augmenter) : -100;
    Heard *heard = augmenter->heard;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const float strength =
            25 + (heard[i].strength - 25) * gain + offset + noise * augmenter_normal(augmenter);
        heard[kept] = (Heard){heard[i].anchor, strength > FAINTEST ? strength : FAINTEST};
        kept += uniform(augmenter) >= lost && strength > cut;
    }
    return kept > 0 ? kept : count > 0;
}

Sample augmenter_draw(Augmenter *augmenter) {
    const size_t cell = random_below(augmenter->random, augmenter->cells.count);
    const Row *row = any_row(augmenter, cell);
    if (augmenter->lesson->survey->frame.norm == NULL) {
        return (Sample){row, row->spot};
    }
    const Row *partner = uniform(augmenter) < MIXED_SHARE ? partner_of(augmenter, cell, row) : row;
    const float share = 0.5F * uniform(augmenter);
    size_t count = mix(augmenter, &row->print, &partner->print, share);
    if (uniform(augmenter) < STRAY_SHARE) {
        count = add_strays(augmenter, count, row->print.level);
    }
    return (Sample){row,
                    spot_between(row->spot, partner->spot, share),
                    {augmenter->heard, disturb(augmenter, count), row->print.level}};
}

void augmenter_free(Augmenter *augmenter) {
    cells_free(&augmenter->cells);
    free(augmenter->partners);
    free(augmenter->normals);
    free(augmenter->others);
    free(augmenter->heard);
}
