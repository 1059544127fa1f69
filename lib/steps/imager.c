#include "steps/imager.h"

#include "base/anchor.h"
#include "math/statistics.h"
#include "steps/image_maker.h"

#include <math.h>

enum {
    GROUP_LIMIT = 65536,
    HELD_BYTES_LIMIT = 256 << 20,
    PATIENCE = 4, // images' worth of live scans, after which a power is given up for missing
};

// The scans of one device at one place in one series. Without place and series they are live.
typedef struct {
    ScanQueue queues[POWER_LIMIT];
    bool lacks[POWER_LIMIT]; // no longer waited for
    bool is_open, is_live, has_series, has_image;
    size_t device, last_power;
    size_t waited; // scans since the last image
    uint64_t last_arrival;
    double last_t;
} Group;

typedef struct {
    Names keys, devices;
    Group *items;   // one for each key
    size_t *latest; // for each device, the group of its last scan
    size_t capacity, latest_capacity;
} Groups;

struct Imager {
    ImageLayout layout;
    ImageMaker maker;
    Groups groups;
    Buffer key;
    uint64_t arrivals;
    size_t held_bytes;
    double next_expiry; // no live group falls silent before this
    size_t left_over, other_power;
    bool ignores;
};

bool imager_load(Imager **imager, const Value *fitted) {
    *imager = NEW(Imager, 1);
    (*imager)->next_expiry = INFINITY;
    if (!image_layout_load(&(*imager)->layout, fitted)) {
        return false;
    }
    canvas_init(&(*imager)->maker.canvas, &(*imager)->layout);
    return true;
}

const Names *imager_anchors(const Imager *imager) {
    return &imager->layout.anchors;
}

bool imager_ignore(Imager *imager, Text anchor) {
    const size_t index = anchor_find(&imager->layout.anchors, anchor);
    if (index != NOT_FOUND) {
        imager->maker.canvas.ignored[index] = imager->ignores = true;
    }
    return index != NOT_FOUND;
}

// The shortest queue among the powers that are waited for.
static size_t ready_rows(const Imager *imager, const Group *group) {
    size_t rows = SIZE_MAX;
    for (size_t power = 0; power < layout_powers(&imager->layout); power++) {
        rows = group->lacks[power] ? rows : smaller(rows, group->queues[power].count);
    }
    return rows == SIZE_MAX ? 0 : rows;
}

static void give_up_missing_powers(Group *group) {
    for (size_t power = 0; power < POWER_LIMIT; power++) {
        group->lacks[power] = group->queues[power].count == 0;
    }
}

static void release_queue(Imager *imager, ScanQueue *queue) {
    imager->left_over += queue->count;
    imager->held_bytes -= queue->bytes.capacity;
    scan_queue_free(queue);
}

static bool draw(Imager *imager, Group *group, RecordSink sink) {
    group->has_image = true;
    group->waited = 0;
    const bool ok = image_maker_run(&imager->maker, group->queues, sink);
    for (size_t power = 0; power < POWER_LIMIT; power++) {
        if (group->queues[power].count == 0) {
            release_queue(imager, &group->queues[power]);
        }
    }
    return ok;
}

// Every group gives an image; what remains after one must fill half of another.
static bool close_group(Imager *imager, Group *group, RecordSink sink) {
    bool ok = true;
    if (group->is_open && !group->has_image) {
        give_up_missing_powers(group);
        ok = draw(imager, group, sink);
    }
    while (ok && 2 * ready_rows(imager, group) >= imager->layout.rows) {
        ok = draw(imager, group, sink);
    }
    for (size_t power = 0; power < POWER_LIMIT; power++) {
        release_queue(imager, &group->queues[power]);
    }
    *group = (Group){0};
    return ok;
}

static size_t find_group(Groups *groups, Text key) {
    const size_t known = groups->keys.count, index = names_add(&groups->keys, key);
    if (index == known) {
        RESERVE(groups->items, groups->capacity, known + 1);
        groups->items[index] = (Group){0};
    }
    return index;
}

static size_t find_device(Groups *groups, Text name, size_t first_group) {
    const size_t known = groups->devices.count, index = names_add(&groups->devices, name);
    if (index == known) {
        RESERVE(groups->latest, groups->latest_capacity, known + 1);
        groups->latest[index] = first_group;
    }
    return index;
}

static void free_groups(Groups *groups) {
    names_free(&groups->keys);
    names_free(&groups->devices);
    free(groups->items);
    free(groups->latest);
}

// Closes the half of the groups that has been idle longest, and forgets the closed ones.
static bool make_room(Imager *imager, RecordSink sink) {
    Groups *old = &imager->groups, kept = {0};
    double *arrivals = NEW(double, old->keys.count);
    for (size_t i = 0; i < old->keys.count; i++) {
        arrivals[i] = (double)old->items[i].last_arrival;
    }
    const double median = quantile(arrivals, old->keys.count, 0.5);
    bool ok = true;
    for (size_t i = 0; i < old->keys.count; i++) {
        Group *group = &old->items[i];
        ok = ok && (arrivals[i] > median || close_group(imager, group, sink));
        if (group->is_open) {
            const size_t index = find_group(&kept, old->keys.items[i]);
            const size_t device = find_device(&kept, old->devices.items[group->device], index);
            kept.latest[device] = old->latest[group->device] == i ? index : kept.latest[device];
            kept.items[index] = *group;
            kept.items[index].device = device;
        }
    }
    free(arrivals);
    free_groups(old);
    *old = kept;
    return ok;
}

static bool close_silent_groups(Imager *imager, double now, RecordSink sink) {
    if (now <= imager->next_expiry) {
        return true;
    }
    imager->next_expiry = INFINITY;
    for (size_t i = 0; i < imager->groups.keys.count; i++) {
        Group *group = &imager->groups.items[i];
        const double expiry = group->is_live ? group->last_t + imager->layout.gap : NAN;
        if (!(now > expiry)) {
            imager->next_expiry = fmin(imager->next_expiry, expiry);
        } else if (!close_group(imager, group, sink)) {
            return false;
        }
    }
    return true;
}

// A run of consecutive scans ends when its device moves on, unless it has yet to get a power:
// some surveys go round the whole site once for each.
static bool leave_group(Imager *imager, Group *group, RecordSink sink) {
    const bool ends = !group->has_series && (group->has_image || ready_rows(imager, group) > 0);
    return !ends || close_group(imager, group, sink);
}

static bool enter_group(Imager *imager, const Labels *labels, RecordSink sink, Group **entered) {
    Groups *groups = &imager->groups;
    imager->key.size = 0;
    labels_pack(&imager->key, labels, IMAGE_GROUP_FIELDS);
    const size_t index = find_group(groups, buffer_text(&imager->key));
    const size_t device = find_device(groups, labels->device, index), left = groups->latest[device];
    Group *group = *entered = &groups->items[index];
    const double t = has_label(labels, FIELD_T) ? labels->t : NAN;
    const bool resumes = group->is_live && fabs(t - group->last_t) > imager->layout.gap;
    if ((left != index && !leave_group(imager, &groups->items[left], sink)) ||
        (resumes && !close_group(imager, group, sink))) {
        return false;
    }
    groups->latest[device] = index;
    group->is_open = true;
    group->is_live = (labels->has & (PLACE_FIELDS | BIT(FIELD_SERIES))) == 0;
    group->has_series = has_label(labels, FIELD_SERIES);
    group->device = device;
    group->last_arrival = ++imager->arrivals;
    group->last_t = t;
    if (group->is_live) {
        imager->next_expiry = fmin(imager->next_expiry, t + imager->layout.gap);
    }
    return true;
}

static void enqueue(Imager *imager, Group *group, size_t power, Text bytes) {
    ScanQueue *queue = &group->queues[power];
    // A live power that comes round again with a whole image still waiting would lag for ever.
    while (group->is_live && power != group->last_power && queue->count >= imager->layout.rows) {
        scan_queue_pop(queue);
        imager->left_over++;
    }
    if (group->lacks[power]) {
        memset(group->lacks, 0, sizeof group->lacks);
    }
    imager->held_bytes -= queue->bytes.capacity;
    scan_queue_push(queue, (QueuedScan){group->last_arrival, bytes});
    imager->held_bytes += queue->bytes.capacity;
    group->last_power = power;
    group->waited++;
}

static bool add_scan(Imager *imager, const Record *scan, RecordSink sink) {
    const ImageLayout *layout = &imager->layout;
    const size_t power = layout_power_of(layout, &scan->labels);
    if (power == NOT_FOUND) {
        imager->other_power++;
        return true;
    }
    Group *group;
    if (!enter_group(imager, &scan->labels, sink, &group)) {
        return false;
    }
    enqueue(imager, group, power, scan->bytes);
    bool ok = true;
    if (group->is_live && group->waited > PATIENCE * layout->rows * layout_powers(layout)) {
        give_up_missing_powers(group);
        ok = draw(imager, group, sink);
    }
    while (ok && ready_rows(imager, group) >= layout->rows) {
        ok = draw(imager, group, sink);
    }
    const bool full =
        imager->groups.keys.count >= GROUP_LIMIT || imager->held_bytes > HELD_BYTES_LIMIT;
    return ok && (!full || make_room(imager, sink));
}

bool imager_add(Imager *imager, const Record *record, RecordSink sink) {
    if (record->type == RECORD_TICK) {
        return close_silent_groups(imager, record->labels.t, sink);
    }
    if (record->type != RECORD_SCAN) {
        return record_expect(record, RECORD_SCAN);
    }
    if (!record_has(record, FIELD_IMAGE)) {
        return add_scan(imager, record, sink);
    }
    return imager->ignores ? fail("an anchor cannot be ignored in a finished image; give raw scans")
                           : sink.take(sink.context, record);
}

bool imager_finish(Imager *imager, RecordSink sink) {
    for (size_t i = 0; i < imager->groups.keys.count; i++) {
        if (!close_group(imager, &imager->groups.items[i], sink)) {
            return false;
        }
    }
    const ImageMaker *maker = &imager->maker;
    if (imager->other_power > 0 && maker->made == 0) {
        return fail("no scan is at a power of the images; record at the survey's powers");
    }
    if (maker->padded + maker->borrowed + imager->left_over + imager->other_power > 0) {
        note("of %zu images, %zu repeat the rows of a short series and %zu lack a power; %zu scans "
             "were left over and %zu were at other powers",
             maker->made, maker->padded, maker->borrowed, imager->left_over, imager->other_power);
    }
    return true;
}

void imager_free(Imager *imager) {
    if (imager == NULL) {
        return;
    }
    for (size_t i = 0; i < imager->groups.keys.count; i++) {
        for (size_t power = 0; power < POWER_LIMIT; power++) {
            scan_queue_free(&imager->groups.items[i].queues[power]);
        }
    }
    free_groups(&imager->groups);
    buffer_free(&imager->key);
    image_maker_free(&imager->maker);
    image_layout_free(&imager->layout);
    free(imager);
}
