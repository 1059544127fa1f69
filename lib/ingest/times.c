#include "ingest/times.h"

#include "ingest/numbers.h"
#include "ingest/source.h"

#include <math.h>
#include <time.h>

enum { DAY = 86400, DATE_SIZE = 64, SPREADSHEET_DAYS_TO_1970 = 25569 };

static const double YEAR_2200 = 7258118400;

bool time_from_count(TimeForm form, double count, double *t) {
    if (form == TIME_DAYS) {
        *t = round((count - SPREADSHEET_DAYS_TO_1970) * DAY * 1000) / 1000;
        return isfinite(*t) || fail("%g is no count of days; check --time", count);
    }
    if (form >= TIME_SECONDS && form <= TIME_NANOSECONDS) {
        *t = count / pow(1000, form - TIME_SECONDS);
        return true;
    }
    *t = count / (count > 1e17 ? 1e9 : count > 1e14 ? 1e6 : count > 1e11 ? 1e3 : 1);
    return *t < YEAR_2200 ||
           fail("%.0f is no Unix time; give its unit with --time, or write it as a date", count);
}

static const char *first_match(const char *text, const char *const *formats, struct tm *fields) {
    for (; *formats != NULL; formats++) {
        struct tm found = *fields;
        const char *rest = strptime(text, *formats, &found);
        // The year test keeps %Y from taking a day or a two-digit year.
        if (rest != NULL && !is_digit(*rest) && found.tm_year >= 0) {
            *fields = found;
            return rest;
        }
    }
    return NULL;
}

static bool read_day(TimeForm *order, const char **text, struct tm *day) {
    static const char *const plain[] = {"%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d",     "%d.%m.%Y",
                                        "%d.%m.%y",  "%d %b %Y", "%d-%b-%Y",     "%d-%b-%y",
                                        "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", NULL};
    static const char *const day_first[] = {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", NULL};
    static const char *const month_first[] = {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", NULL};
    const char *rest = first_match(*text, plain, day);
    if (rest == NULL) {
        struct tm other = *day;
        rest = *order == TIME_MONTH_FIRST ? NULL : first_match(*text, day_first, day);
        const char *other_rest =
            *order == TIME_DAY_FIRST ? NULL : first_match(*text, month_first, &other);
        if (rest != NULL && other_rest != NULL && day->tm_mday != other.tm_mday) {
            return fail("'%s' may have the day or the month first; give --time day-first or "
                        "--time month-first",
                        *text);
        }
        if (rest == NULL && other_rest != NULL) {
            *order = TIME_MONTH_FIRST;
            *day = other;
            rest = other_rest;
        } else if (rest != NULL && other_rest == NULL) {
            *order = TIME_DAY_FIRST;
        }
    }
    if (rest != NULL) {
        *text = rest + strspn(rest, "T_, ");
    }
    return true;
}

// Reads what follows the day, to the end: the time, a fraction, AM or PM, and the offset.
static bool read_clock(const char *text, double *seconds) {
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", NULL};
    struct tm clock = {0}, offset = {0};
    const char *rest = *text == '\0' ? text : first_match(text, formats, &clock);
    if (rest == NULL) {
        return false;
    }
    double fraction = 0, tens = 1;
    if (*rest == '.' || *rest == ',') {
        for (rest++; is_digit(*rest); rest++) {
            fraction = 10 * fraction + (*rest - '0');
            tens *= 10;
        }
    }
    rest += strspn(rest, " ");
    const bool afternoon = strncasecmp(rest, "PM", 2) == 0;
    if (afternoon || strncasecmp(rest, "AM", 2) == 0) {
        clock.tm_hour = clock.tm_hour % 12 + (afternoon ? 12 : 0);
        rest += 2 + strspn(rest + 2, " ");
    }
    // Some versions of mosquitto_sub put a Z before the true offset.
    rest += *rest == 'Z' ? 1 : strncmp(rest, "UTC", 3) == 0 || strncmp(rest, "GMT", 3) == 0 ? 3 : 0;
    rest = *rest == '\0' ? rest : strptime(rest, "%z", &offset);
    *seconds = 3600.0 * clock.tm_hour + 60 * clock.tm_min + clock.tm_sec + fraction / tens -
               (double)offset.tm_gmtoff;
    return rest != NULL && *rest == '\0';
}

bool time_from_date(TimeForm *order, Text text, double *t) {
    char date[DATE_SIZE] = "";
    text = trimmed(text);
    if (text.size > 0 && text.size < sizeof date) {
        memcpy(date, text.data, text.size);
    }
    const char *rest = date;
    struct tm day = {.tm_year = 70, .tm_mday = 1};
    if (!read_day(order, &rest, &day)) {
        return false;
    }
    const int day_of_month = day.tm_mday;
    const time_t midnight = timegm(&day); // turns 30 February into March
    if (date[0] == '\0' || day.tm_mday != day_of_month || !read_clock(rest, t)) {
        return fail("'%.*s' is not a time; use Unix seconds or the form 2026-03-14T09:26:53Z",
                    SHOWN(text));
    }
    *t += (double)midnight;
    return true;
}

bool time_parse(Text text, double *t) {
    TimeForm order = TIME_AUTO;
    return is_number(text, t) ? time_from_count(TIME_AUTO, *t, t) : time_from_date(&order, text, t);
}
