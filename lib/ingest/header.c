#include "ingest/header.h"

#include "ingest/numbers.h"
#include "ingest/vocabulary.h"

enum { SEARCHED_LINES = 100, SEPARATOR_COUNT = 5 };

static const char separators[] = ",;\t| ";

// A line as it looks when split at one separator.
typedef struct {
    Bookmark start;
    size_t lines_above;
    size_t cells, filled;
    size_t known, words; // headings with a meaning; cells that are not numbers
    bool has_number, has_negative, has_signal;
    bool confirmed; // a later line of the same width has numbers
} Look;

bool is_units_row(const Rows *rows) {
    double unit = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (!is_unit(rows->cells[i], &unit)) {
            return false;
        }
    }
    return true;
}

static void look_at(const ImportSettings *settings, const Rows *rows, Look *look) {
    look->cells = rows->count;
    look->filled = rows_filled(rows);
    for (size_t i = 0; i < look->filled && !look->has_negative; i++) {
        if (rows->cells[i].size == 0) {
            continue;
        }
        double value = 0;
        const bool number = is_number(rows->cells[i], &value);
        const int role = heading_meaning(settings, rows->cells[i]).role;
        look->has_negative = number && value < 0;
        look->has_number |= number && role != ROLE_SIGNAL;
        look->has_signal |= role == ROLE_SIGNAL || role == ROLE_RSSI;
        look->known += role <= ROLE_SIGNAL;
        look->words += !number;
    }
}

static bool could_be_header(const Look *look) {
    if (look->has_negative) {
        return false;
    }
    return look->cells < 2 ? look->has_signal
                           : look->known > 0 || (look->words > 0 && !look->has_number);
}

static bool is_better(const Look *a, const Look *b) {
    return a->known != b->known ? a->known > b->known : a->words > b->words;
}

typedef struct {
    Look best[SEPARATOR_COUNT]; // with no cells while there is none
    int chosen;
    size_t lines;
} Search;

static void choose(Search *search, int separator) {
    if (search->chosen < 0 || is_better(&search->best[separator], &search->best[search->chosen])) {
        search->chosen = separator;
    }
}

// A header is sure once a row of readings fits it, or if every heading is known. The choice never
// depends on how much input has arrived.
static void weigh(Search *search, int separator, const Look *look) {
    Look *best = &search->best[separator];
    const bool fits = best->cells > 0 && look->cells >= best->filled && look->filled <= best->cells;
    if (could_be_header(look) && is_better(look, best)) {
        *best = *look;
        if (look->known == look->cells && look->cells > 2 && look->has_signal) {
            choose(search, separator);
        }
    } else if (fits && (look->has_number || look->has_negative)) {
        best->confirmed = true;
        if (look->has_negative || (best->known > 1 && best->has_signal)) {
            choose(search, separator);
        }
    }
}

static bool try_separators(Search *search, const ImportSettings *settings, Rows *rows, Text line,
                           Bookmark start) {
    bool separated = false;
    for (int i = 0; i < SEPARATOR_COUNT && !(separated && separators[i] == ' '); i++) {
        const bool present = memchr(line.data, separators[i], line.size) != NULL;
        separated |= present;
        rows->separator = separators[i];
        if (!present &&
            (i > 0 || search->best[0].cells > 1 || text_search(line, " ") != NOT_FOUND)) {
            continue;
        }
        if (rows_split(rows, line, NULL)) {
            Look look = {.start = start, .lines_above = search->lines};
            if (!is_units_row(rows)) {
                look_at(settings, rows, &look);
                weigh(search, i, &look);
            }
        } else if (rows->count > COLUMN_LIMIT) {
            return false;
        }
    }
    return true;
}

static void choose_among_doubtful(Search *search) {
    for (int pass = 0; pass < 2 && search->chosen < 0; pass++) {
        for (int i = 0; i < SEPARATOR_COUNT; i++) {
            if (pass == 0 ? search->best[i].confirmed
                          : search->best[i].known > 0 && search->best[i].cells > 1) {
                choose(search, i);
            }
        }
    }
}

bool header_find(Source *source, const ImportSettings *settings, Rows *rows, size_t *skipped) {
    Search search = {.chosen = -1};
    Bookmark cursor = source->cursor;
    Text line;
    for (Bookmark start = cursor;
         search.chosen < 0 && search.lines < SEARCHED_LINES && source_line(source, &cursor, &line);
         start = cursor) {
        if (strspn(line.data, ",;\t| ") >= line.size) {
            continue;
        }
        if (!try_separators(&search, settings, rows, line, start)) {
            return false;
        }
        search.lines++;
    }
    if (source->failed) {
        return false;
    }
    choose_among_doubtful(&search);
    if (search.chosen < 0) {
        return fail("found no header row above rows of numbers; start the table with a line such "
                    "as x,y,AP1,AP2 or t,anchor,rssi");
    }
    source->cursor = search.best[search.chosen].start;
    *skipped = search.best[search.chosen].lines_above;
    rows->separator = separators[search.chosen];
    if (!source_line(source, &source->cursor, &line)) {
        return false;
    }
    // NumPy writes its header as a comment.
    return rows_split(rows, starts_with(line, "# ") ? text_after(line, 2) : line, NULL);
}
