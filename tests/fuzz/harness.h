// Runs whole stages inside a fuzz target, and aborts when one breaks its contract.
#pragma once

#include "base/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The stages' own main functions, renamed by the makefile.
typedef int Main(int argc, char **argv);
Main dedup_main, loc_avg_main, loc_eval_main, loc_track_main, locate_main, minmax_main,
    rssi2img_main, rssi_export_main, rssi_import_main, rssi_info_main, rssi_norm_main,
    rssi_scan_main, rssi_select_main;

// Whether the stage succeeds, given these words as arguments. Its output replaces `output`, which
// may hold the input. Messages must be safe on a terminal, and a failure must give one.
bool run_stage(Main *main, const char *words, Text input, Buffer *output);

// The same, and the output must be whole records, or text that is safe on a terminal.
bool run_filter(Main *main, const char *words, Text input, Buffer *output);
bool run_printer(Main *main, const char *words, Text input, Buffer *output);

// From here on the argument FILE names a file with these bytes.
void provide_file(Text bytes);

// The total is printed at exit. If it is 0, the seeds have gone stale and nothing deep was tried.
void count_accepted(void);

void require(bool holds, const char *claim);
void require_records(Text bytes);
