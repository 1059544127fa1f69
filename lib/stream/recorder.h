// Keeps a copy of a stage's input in a recording, which is written in place and synced each second.
// Every function does nothing on a zeroed Recorder.
#pragma once

#include "base/output.h"
#include "stream/head.h"
#include "stream/record.h"

typedef struct {
    Output output;
} Recorder;

bool recorder_open(Recorder *recorder, const char *path, bool appends, const Head *head);
void recorder_add(Recorder *recorder, const Record *record);
bool recorder_flush(Recorder *recorder);

// Ends the recording if `ok`; otherwise keeps what it has, and the failure. Returns the new `ok`.
bool recorder_close(Recorder *recorder, bool ok);
