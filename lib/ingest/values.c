#include "ingest/values.h"

#include "base/anchor.h"
#include "ingest/projection.h"
#include "ingest/source.h"
#include "ingest/times.h"

#include <math.h>

enum { DAY = 86400, SERIAL_2000 = 36526, SERIAL_2060 = 58441, MANY_MAGNITUDES = 8 };

static const double WIDEST_SITE_DEGREES = 0.5, WIDEST_BUILDING_DEGREES = 0.02;

void values_start(Values *values, const ImportSettings *settings) {
    *values = (Values){.settings = settings,
                       .numbers.stated = (DecimalMark)settings->decimal,
                       .time_form = (TimeForm)settings->time,
                       .has_scale = settings->metres_per_unit > 0,
                       .utm_zone = (int)settings->utm_zone};
}

void values_take_time_unit(Values *values, double seconds) {
    if (seconds != 0 && values->time_form == TIME_AUTO) {
        values->time_form = (TimeForm)(TIME_SECONDS + lround(log10(seconds) / -3));
    }
}

bool check_name(Text name) {
    char all = 0;
    for (size_t i = 0; i < name.size; i++) {
        all |= name.data[i];
    }
    return (all & 0x80) == 0 || text_is_utf8(name) ||
           fail("'%.*s' is not UTF-8; save the file as UTF-8, or convert it with iconv",
                SHOWN(name));
}

bool check_anchor_name(Text name) {
    return check_name(name) &&
           (name.size == 0 || memchr(name.data, '\0', name.size) == NULL ||
            fail("the name '%.*s' goes on after a NUL; the file may be damaged", SHOWN(name)));
}

bool values_number(Values *values, int role, Text text, double *number) {
    const NumberKind kind = number_parse(&values->numbers, text, number);
    if (kind == NUMBER_MISSING) {
        *number = NAN;
    } else if (kind == NUMBER_TEXT) {
        return fail("%s is '%.*s', not a number; correct it or leave it empty", role_name(role),
                    SHOWN(text));
    }
    return kind != NUMBER_UNCLEAR;
}

bool values_label(Values *values, Field field, Text text, Labels *labels) {
    if (label_is_text(field)) {
        label_set_text(labels, field, text);
        if (field == FIELD_ZONE && values->zones != NULL) {
            lookalikes_add(values->zones, text);
        }
        return check_name(text);
    }
    double number = 0;
    if (!values_number(values, (int)field, text, &number)) {
        return false;
    }
    if (isnan(number)) {
        return true;
    }
    if (!label_check_number(field, number)) {
        return false;
    }
    label_set_number(labels, field, number);
    return true;
}

static bool read_time(Values *values, Text text, double *t) {
    const NumberKind kind = number_parse(&values->numbers, text, t);
    if (kind == NUMBER_MISSING) {
        *t = NAN;
        return true;
    }
    return kind == NUMBER_READ ? time_from_count(values->time_form, *t, t)
                               : kind == NUMBER_TEXT && time_from_date(&values->time_form, text, t);
}

// Whether it is a round time if taken as days, and not if taken as seconds.
static bool is_day_fraction(double t) {
    return t < SERIAL_2060 && fabs(remainder(t * DAY, 1)) < 1e-3 &&
           fabs(remainder(t * 1e3, 1)) > 1e-3;
}

static bool label_time(Values *values, const Cells *cells, Labels *labels) {
    double t = NAN, day = NAN;
    if (is_given(cells, FIELD_T) && !read_time(values, cells->of[FIELD_T], &t)) {
        return false;
    }
    // A date beside a time of day completes it; beside a full time it adds nothing.
    if (is_given(cells, ROLE_DATE) && (isnan(t) || t < 2 * DAY) &&
        !read_time(values, cells->of[ROLE_DATE], &day)) {
        return false;
    }
    t = isnan(day) ? t : isnan(t) ? day : day + t;
    if (!isnan(t)) {
        if (values->t.count > 0 && t != values->last_t) {
            values->steps++;
            values->tiny_steps += fabs(t - values->last_t) < 1e-3;
        }
        values->day_fractions += is_day_fraction(t);
        values->last_t = labels->t = t;
        labels->has |= BIT(FIELD_T);
        range_extend(&values->t, t);
    }
    return isnan(t) || label_check_number(FIELD_T, t);
}

static bool could_be_degrees(double longitude, double latitude) {
    return fabs(longitude) <= 180 && fabs(latitude) <= 90;
}

static bool project(Values *values, double longitude, double latitude, Labels *labels) {
    if (fabs(remainder(longitude - values->first_longitude, 360)) > WIDEST_SITE_DEGREES ||
        fabs(latitude - values->first_latitude) > WIDEST_SITE_DEGREES || fabs(latitude) > 89) {
        return fail("longitude %g and latitude %g, as degrees, are not on the site of the first "
                    "row; correct them or, if they are not degrees, give --column x=HEADING "
                    "--column y=HEADING",
                    longitude, latitude);
    }
    if (values->settings->utm_zone == 0 && utm_zone_of(longitude) != values->utm_zone) {
        return fail("the site lies in two UTM zones; give --utm-zone %d for all of its files",
                    values->utm_zone);
    }
    if (fabs(remainder(longitude - utm_meridian(values->utm_zone), 360)) > 6) {
        return fail("longitude %g is far from that --utm-zone; give %d", longitude,
                    utm_zone_of(values->first_longitude));
    }
    utm_project(values->utm_zone, values->southern, longitude, latitude, &labels->x, &labels->y);
    return true;
}

static bool label_geography(Values *values, const Cells *cells, Labels *labels) {
    if ((is_given(cells, ROLE_LONGITUDE) &&
         !values_label(values, FIELD_X, cells->of[ROLE_LONGITUDE], labels)) ||
        (is_given(cells, ROLE_LATITUDE) &&
         !values_label(values, FIELD_Y, cells->of[ROLE_LATITUDE], labels))) {
        return false;
    }
    if (!has_position(labels)) {
        return true;
    }
    if (!values->has_geography) {
        values->has_geography = true;
        values->first_longitude = labels->x;
        values->first_latitude = labels->y;
        values->in_degrees = could_be_degrees(labels->x, labels->y);
        values->southern = labels->y < 0;
        if (values->in_degrees && values->utm_zone == 0) {
            values->utm_zone = utm_zone_of(labels->x);
        }
    }
    return !values->in_degrees || project(values, labels->x, labels->y, labels);
}

bool values_labels(Values *values, const Cells *cells, Labels *labels) {
    *labels = no_labels;
    for (FieldSet left = cells->given & LABEL_FIELDS & ~BIT(FIELD_T); left != 0; left &= left - 1) {
        const Field field = (Field)__builtin_ctz(left);
        if (!values_label(values, field, cells->of[field], labels)) {
            return false;
        }
    }
    const FieldSet plane = BIT(FIELD_X) | BIT(FIELD_Y);
    if ((labels->has & plane) == 0 && (cells->given & (BIT(ROLE_LONGITUDE) | BIT(ROLE_LATITUDE))) &&
        !label_geography(values, cells, labels)) {
        return false;
    }
    if (has_position(labels)) {
        range_extend(&values->x, labels->x);
        range_extend(&values->y, labels->y);
    } else if (labels->has & plane) {
        return fail("%s; give both coordinates or neither", has_label(labels, FIELD_X)
                                                                ? "x has a number but y has none"
                                                                : "y has a number but x has none");
    }
    return label_time(values, cells, labels);
}

double values_dbm(const Values *values, Tally *tally, double number) {
    const double dbm = values->settings->magnitudes ? -fabs(number) : number;
    const double unheard = values->settings->unheard;
    if (number == unheard || dbm == unheard) {
        return NAN;
    }
    if (is_heard(dbm)) {
        range_extend(&tally->heard, dbm);
        return dbm;
    }
    tally->positive += dbm > 0 && dbm != 100 && dbm != 127 && dbm < 200;
    return NAN;
}

bool values_any_rssi(Values *values, Text text, double *dbm) {
    if (!values_number(values, ROLE_RSSI, text, dbm)) {
        return false;
    }
    *dbm = values_dbm(values, &values->tally, *dbm);
    return true;
}

// Negative values among magnitudes are a mark for "not heard", so they are few or all alike.
static bool looks_like_magnitudes(const Tally *tally) {
    const Range *heard = &tally->heard;
    return heard->count == 0
               ? tally->positive > 0
               : tally->positive >= MANY_MAGNITUDES &&
                     (tally->positive > heard->count || heard->lowest == heard->highest);
}

static bool looks_like_degrees(const Values *values) {
    const Range *x = &values->x, *y = &values->y;
    const double span = fmax(x->highest - x->lowest, y->highest - y->lowest);
    return !values->has_scale && span > 0 && span < WIDEST_BUILDING_DEGREES &&
           hypot(x->lowest, y->lowest) > 1 &&
           (could_be_degrees(x->lowest, y->lowest) || could_be_degrees(y->lowest, x->lowest));
}

bool values_check(const Values *values) {
    if (looks_like_magnitudes(&values->tally)) {
        return fail("the readings are positive, which means not heard; if 60 stands for -60 dBm, "
                    "give --magnitudes");
    }
    if (values->bare_entries > 0 && values->tally.heard.count == 0) {
        return fail("no entry of anchors has an rssi; name its key with --column rssi=KEY");
    }
    if (looks_like_degrees(values)) {
        return fail("x and y look like degrees; give --column longitude=x --column latitude=y to "
                    "project them, or --metres-per-unit if they are not");
    }
    if (values->time_form == TIME_AUTO && values->t.lowest > SERIAL_2000 &&
        values->t.highest < SERIAL_2060 &&
        (2 * values->tiny_steps > values->steps || 2 * values->day_fractions > values->t.count)) {
        return fail(
            "the times look like a spreadsheet's days; give --time days, or --time seconds");
    }
    return true;
}
