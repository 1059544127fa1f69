// Named entries that come and go, such as the devices of a live stream, kept in order of last use.
#pragma once

#include "base/text.h"

#include <sys/queue.h>

// The first field of the caller's own struct.
typedef struct RosterEntry {
    LIST_ENTRY(RosterEntry) in_bucket;
    TAILQ_ENTRY(RosterEntry) by_age;
    Text name; // owned
} RosterEntry;

typedef struct Roster Roster;

Roster *roster_new(size_t entry_size);

// Finds the entry or adds a zeroed one, and makes it the newest.
void *roster_touch(Roster *roster, Text name, bool *is_new);
void *roster_oldest(const Roster *roster); // or NULL
size_t roster_count(const Roster *roster);
void roster_remove(Roster *roster, void *entry); // frees it
void roster_free(Roster *roster);                // and any entries left; takes NULL
