// The JSON that rssi-export writes, back to records with every field that they had.
#pragma once

#include "ingest/importer.h"
#include "ingest/json_reader.h"

bool is_native(json_object *object);
bool import_native(Importer *importer, json_object *object, Record *scratch);
