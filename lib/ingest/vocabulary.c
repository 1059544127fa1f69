#include "ingest/vocabulary.h"

#include "base/anchor.h"
#include "ingest/source.h"

#include <ctype.h>
#include <fnmatch.h>

enum { HEADING_SIZE = 96 };

// Headings are compared in lower case without punctuation. The earlier spelling wins.
static const struct {
    const char *name, *spellings;
} roles[ROLE_TRUTH] = {
    [FIELD_T] = {"t", " t timestamp datetime unixtime epoch ts time millis "},
    [FIELD_DEVICE] = {"device", " device deviceid devicename phoneid phone tagid tag "},
    [FIELD_POWER] = {"power", " power powerlevel "},
    [FIELD_SERIES] = {"series", " series seriesid "},
    [FIELD_POINT] = {"point", " point pointid referencepoint refpoint rp rpid "},
    [FIELD_X] = {"x", " x posx xpos positionx xposition coordx xcoord xcoordinate locx locationx "
                      "easting "},
    [FIELD_Y] = {"y", " y posy ypos positiony yposition coordy ycoord ycoordinate locy locationy "
                      "northing "},
    [FIELD_Z] = {"z", " z posz zpos positionz zposition coordz zcoord zcoordinate locz locationz "},
    [FIELD_FLOOR] = {"floor", " floor floorid floornumber storey level "},
    [FIELD_ZONE] = {"zone",
                    " zone room roomname roomid zonename zoneid location area place label "},
    [ROLE_ANCHOR] = {"anchor", " anchor anchorid mac macaddress bssid address addr beacon beaconid "
                               "ap accesspoint gateway receiver node sensor "},
    [ROLE_RSSI] = {"rssi", " rssi rss rssivalue dbm signalstrength signallevel signal strength "},
    [ROLE_LONGITUDE] = {"longitude", " longitude lon lng long "},
    [ROLE_LATITUDE] = {"latitude", " latitude lat "},
    [ROLE_DATE] = {"date", " date "},
    [ROLE_SCALE] = {SCALE_HEADING, " metresperunit "},
    [ROLE_TYPE] = {"type", " type "},
    [ROLE_STATUS] = {"status", " status "},
    [ROLE_RADIUS] = {"radius", " radius "},
    [ROLE_CONFIDENCE] = {"confidence", " confidence "},
};

// A heading with one of these words is not an anchor's, however negative its values.
static const char other_words[] =
    " x y z time timestamp date lat latitude lon lng longitude pos position coord coordinate id "
    "idx index row count counter seq sequence sample unnamed temp temperature humidity pressure "
    "heading bearing azimuth orientation angle yaw pitch roll tx txpower txpwr measuredpower "
    "altitude alt elevation height depth accuracy speed velocity distance dist battery voltage "
    "channel frequency freq noise noisefloor snr sinr rsrq lqi gain offset rxadj error mean avg "
    "median min max std stddev variance threshold acc accx accy accz accel gyro gyrox gyroy gyroz "
    "mag magx magy magz magnetic feature major minor ssid uuid irk buildingid spaceid "
    "relativeposition userid 1m ";
static const char radio_words[] = " rssi rss dbm ap wap beacon ibeacon anchor ble wifi esp node gw "
                                  "gateway receiver sensor router xbee ";

static const struct {
    const char *spellings;
    double size;
} units[] = {
    {" m metres meters s sec seconds ", 1},
    {" cm ", 0.01},
    {" mm ms millis milliseconds ", 1e-3},
    {" us ", 1e-6},
    {" ns nanos ", 1e-9},
    {" ft feet ", 0.3048},
    {" dbm db px pixels deg degrees utc unix ", 0},
};

static int place_in(const char *list, Text word) { // -1 if absent
    char padded[HEADING_SIZE + 3] = " ";
    if (word.size == 0 || word.size > HEADING_SIZE) {
        return -1;
    }
    for (size_t i = 0; i < word.size; i++) {
        const char letter = word.data[i];
        padded[i + 1] = letter == ' ' || letter == '\0' ? '?' : (char)tolower((uint8_t)letter);
    }
    padded[word.size + 1] = ' ';
    const char *found = strstr(list, padded);
    return found != NULL ? (int)(found - list) : -1;
}

bool is_listed(const char *list, Text word) {
    return place_in(list, word) >= 0;
}

typedef struct {
    char joined[HEADING_SIZE];
    size_t size;
    Text words[HEADING_SIZE];
    size_t count;
} Spelling;

static void spell(Spelling *spelling, Text heading) {
    spelling->size = spelling->count = 0;
    bool inside = false;
    for (size_t i = 0; i < smaller(heading.size, HEADING_SIZE); i++) {
        const uint8_t byte = (uint8_t)heading.data[i];
        if (starts_with(text_after(heading, i), "\xC2\xA0")) {
            i++;
        } else if (isalnum(byte) || byte >= 0x80) {
            if (!inside) {
                spelling->words[spelling->count++] = (Text){spelling->joined + spelling->size, 0};
            }
            spelling->joined[spelling->size++] = (char)byte;
            spelling->words[spelling->count - 1].size++;
            inside = true;
            continue;
        }
        inside = false;
    }
}

static bool find_unit(Text word, double *unit) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (is_listed(units[i].spellings, word)) {
            *unit = units[i].size;
            return true;
        }
    }
    return false;
}

bool is_unit(Text cell, double *unit) {
    Spelling spelling;
    spell(&spelling, cell);
    *unit = 0;
    return spelling.count == 0 || find_unit((Text){spelling.joined, spelling.size}, unit);
}

bool is_summary(Text cell) {
    return cell.size >= 3 && !is_digit(cell.data[0]) && cell.data[0] != '-' &&
           is_listed(" total total: totals subtotal grand?total sum average mean ", cell);
}

static bool find_role(Text word, Meaning *meaning) {
    for (int role = 0; role < ROLE_TRUTH; role++) {
        const int place = place_in(roles[role].spellings, word);
        if (place >= 0) {
            meaning->role = role;
            meaning->rank = place;
            return true;
        }
    }
    return false;
}

static Text without_number(Text word) {
    while (word.size > 0 && is_digit(word.data[word.size - 1])) {
        word.size--;
    }
    return word;
}

static bool mentions(const char *list, const Spelling *spelling) {
    for (size_t i = 0; i < spelling->count; i++) {
        if (is_listed(list, without_number(spelling->words[i]))) {
            return true;
        }
    }
    return is_listed(list, (Text){spelling->joined, spelling->size});
}

static Meaning usual_meaning(Text heading) {
    char storage[MAC_DIGITS];
    if (starts_with(heading, SIGNAL_PREFIX) || anchor_canonical(heading, storage).data == storage) {
        return (Meaning){.role = ROLE_SIGNAL};
    }
    if (starts_with(heading, TRUTH_PREFIX)) {
        const Field field = field_named(text_after(heading, strlen(TRUTH_PREFIX)));
        return (Meaning){.role = field < LABEL_COUNT ? ROLE_TRUTH + (int)field : ROLE_OTHER};
    }
    Spelling spelling;
    spell(&spelling, heading);
    const Text whole = {spelling.joined, spelling.size};
    Meaning meaning = {.role = ROLE_UNKNOWN};
    if (find_role(whole, &meaning)) {
        meaning.unit = is_listed(" millis ", whole) ? 1e-3 : 0;
        return meaning;
    }
    if (spelling.count > 1 && find_unit(spelling.words[spelling.count - 1], &meaning.unit) &&
        find_role((Text){whole.data, whole.size - spelling.words[spelling.count - 1].size},
                  &meaning)) {
        return meaning;
    }
    if (heading.size == 0 || mentions(other_words, &spelling)) {
        meaning.role = ROLE_OTHER;
    } else if (mentions(radio_words, &spelling) ||
               is_listed(" a b c d e f ", without_number(whole))) {
        meaning.role = ROLE_SIGNAL;
    }
    return meaning;
}

Meaning heading_meaning(const ImportSettings *settings, Text heading) {
    Meaning meaning = usual_meaning(heading);
    char *name = settings->mapping_count > 0 ? text_copy(heading) : NULL;
    for (size_t i = 0; name != NULL && i < settings->mapping_count; i++) {
        const Mapping *mapping = &settings->mappings[i];
        if (strcasecmp(mapping->heading, name) == 0 ||
            fnmatch(mapping->heading, name, FNM_CASEFOLD) == 0) {
            meaning.role = mapping->role;
            meaning.rank = RANK_STATED;
            break;
        }
    }
    free(name);
    return meaning;
}

Text heading_anchor(Text heading) {
    return starts_with(heading, SIGNAL_PREFIX) ? text_after(heading, strlen(SIGNAL_PREFIX))
                                               : heading;
}

const char *role_name(int role) {
    return role < ROLE_TRUTH ? roles[role].name : "truth";
}

int role_named(Text name) {
    for (int role = 0; role <= ROLE_DATE; role++) {
        if (text_is(name, roles[role].name)) {
            return role;
        }
    }
    return -1;
}
