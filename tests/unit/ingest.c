// The parts of import that no stage shows by itself.
#include "check.h"
#include "ingest/anchor_file.h"
#include "ingest/importer.h"
#include "ingest/message.h"
#include "math/random.h"

#include <unistd.h>

static void test_numbers_equal_strtod(void) {
    Random random = random_seeded(1, 0);
    for (int i = 0; i < 20000; i++) {
        char text[48];
        snprintf(text, sizeof text, "%.*f", (int)random_below(&random, 13),
                 random_normal(&random) * pow(10, (double)random_below(&random, 10)));
        double value = 0;
        CHECK(is_number(text_of(text), &value) && value == strtod(text, NULL));
    }
}

static bool read_anchors(AnchorFile *file, const char *text) {
    int ends[2];
    char path[32];
    if (!CHECK(pipe(ends) == 0)) {
        return false;
    }
    CHECK(write(ends[1], text, strlen(text)) > 0);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    anchor_file_free(file);
    const bool ok = anchor_file_read(file, path);
    close(ends[0]);
    return ok;
}

static void test_anchor_files(void) {
    AnchorFile file = {0};
    if (CHECK(read_anchors(&file, "Site plan\r\nName;X;Y;Floor;Room\r\n"
                                  "0A:1B:2C:3D:4E:5F;1,5;2;3;hall\r\nB2;4;5;;\r\n"))) {
        CHECK(file.names.count == 2 && text_is(file.names.items[0], "0a1b2c3d4e5f"));
        CHECK(file.places[0].x == 1.5 && file.places[0].floor == 3);
        CHECK(text_is(file.places[0].zone, "hall"));
        CHECK(file.places[1].has == (BIT(FIELD_X) | BIT(FIELD_Y)));
    }
    CHECK(!read_anchors(&file, "anchor,x,y\nB1,1,2\nB1,3,4\n"));
    CHECK(strstr(failure_message(), "line 3: anchor 'B1' is listed twice") != NULL);
    CHECK(!read_anchors(&file, "anchor,x,y\nB1,,\n"));
    anchor_file_free(&file);
}

static void test_messages(void) {
    MessageParser parser = {0};
    Buffer out = {0};
    Record record = {0};
    Message message = {text_of("find"), text_of("{\"t\":5000,\"s\":{\"wifi\":{\"a\":-60}}}"), 9,
                       false};
    for (int own = 0; own < 2; own++) {
        parser.trusts_own_clock = own;
        CHECK(message_parse(&parser, &message, &out) == MESSAGE_READING);
        CHECK(record_parse(&record, buffer_text(&out)) == PARSED);
        CHECK(record.labels.t == (own ? 9 : 5));
        out.size = 0;
    }
    message.retained = true;
    CHECK(message_parse(&parser, &message, &out) == MESSAGE_IGNORED);
    message =
        (Message){text_of("tag"), text_of("[{\"anchors\":[]},{\"anchors\":[7]}]"), NAN, false};
    CHECK(message_parse(&parser, &message, &out) == MESSAGE_BAD && out.size == 0);
    record_free(&record);
    buffer_free(&out);
    message_parser_free(&parser);
}

// Whatever the damage, the importer fails or makes records that every stage accepts.
static void test_damaged_input(void) {
    static const char *const samples[] = {
        "Title\nt;room;x (cm);y (cm);B1;hall\n14/03/2026 9:26 PM;\"a\"\"b\";1,5;2;-60;-70\n",
        "type,anchor,rssi,status,lat,lon,B1\npacket,'=a,-60,,40,3,\nfix,,,ok,,,\nscan,,,,,,-1e1\n",
        ("[{\"anchors\":[{\"mac\":\"a\",\"rssi\":-inf}],\"params\":{\"x\":1,\"y\":2}},\n"
         "{\"type\":\"scan\",\"rssi\":{},\"features\":[1],\"b\":{\"$bin\":\"00\"}},"
         "{\"t\":1,\"s\":{\"wifi\":{\"a\":-6}}}]"),
        "1773476813 espresense/devices/a/b {\"rssi\":-7,\"rxAdj\":1}\nc/d {\n \"anchors\":[]\n}\n"
        "{\"tst\":1,\"topic\":\"e/f\",\"payload\":{\"id\":\"g\",\"rssi\":-8}}\n"};
    static const char bytes[] = ",;\t\"'\n\r {}[]:-.e019/\\\xC2\xFF";
    Random random = random_seeded(2, 0);
    Record record = {0};
    for (size_t round = 0; round < 6000; round++) {
        const Text sample = text_of(samples[round % COUNT_OF(samples)]);
        const bool intact = round < COUNT_OF(samples);
        char *text = text_copy(sample);
        for (size_t left = intact ? 0 : 1 + random_below(&random, 3); left > 0; left--) {
            text[random_below(&random, sample.size)] = bytes[random_below(&random, sizeof bytes)];
        }
        Importer importer = {0};
        CHECK(import_bytes(&importer, (Text){text, sample.size}) || !intact);
        Text rest = buffer_text(&importer.records);
        while (rest.size > 0 && CHECK(record_parse(&record, rest) == PARSED)) {
            rest = text_after(rest, record.bytes.size);
        }
        importer_free(&importer);
        free(text);
    }
    record_free(&record);
}

int main(void) {
    test_numbers_equal_strtod();
    test_anchor_files();
    test_messages();
    test_damaged_input();
    return check_status();
}
