#include "base/roster.h"

#include "base/memory.h"

enum { BUCKET_COUNT = 1 << 15 };

struct Roster {
    LIST_HEAD(, RosterEntry) buckets[BUCKET_COUNT];
    TAILQ_HEAD(, RosterEntry) by_age;
    size_t entry_size, count;
};

Roster *roster_new(size_t entry_size) {
    Roster *roster = NEW(Roster, 1);
    roster->entry_size = entry_size;
    TAILQ_INIT(&roster->by_age);
    return roster;
}

void *roster_touch(Roster *roster, Text name, bool *is_new) {
    const size_t bucket = text_hash(name) % BUCKET_COUNT;
    RosterEntry *entry = LIST_FIRST(&roster->buckets[bucket]);
    while (entry != NULL && !text_equals(entry->name, name)) {
        entry = LIST_NEXT(entry, in_bucket);
    }
    *is_new = entry == NULL;
    if (entry == NULL) {
        entry = allocate(1, roster->entry_size);
        entry->name = (Text){text_copy(name), name.size};
        LIST_INSERT_HEAD(&roster->buckets[bucket], entry, in_bucket);
        roster->count++;
    } else {
        TAILQ_REMOVE(&roster->by_age, entry, by_age);
    }
    TAILQ_INSERT_TAIL(&roster->by_age, entry, by_age);
    return entry;
}

void *roster_oldest(const Roster *roster) {
    return TAILQ_FIRST(&roster->by_age);
}

size_t roster_count(const Roster *roster) {
    return roster->count;
}

static void free_entry(RosterEntry *entry) {
    free((void *)entry->name.data);
    free(entry);
}

void roster_remove(Roster *roster, void *entry) {
    RosterEntry *leaving = entry;
    LIST_REMOVE(leaving, in_bucket);
    TAILQ_REMOVE(&roster->by_age, leaving, by_age);
    roster->count--;
    free_entry(leaving);
}

void roster_free(Roster *roster) {
    for (RosterEntry *entry = roster ? TAILQ_FIRST(&roster->by_age) : NULL, *next; entry;
         entry = next) {
        next = TAILQ_NEXT(entry, by_age);
        free_entry(entry);
    }
    free(roster);
}
