#include "stream/spool.h"

void spool_add(Spool *spool, const Record *record) {
    buffer_append_text(&spool->bytes, record->bytes);
    spool->count++;
}

bool spool_next(Spool *spool, const Record **record) {
    *record = &spool->record;
    if (spool->offset == spool->bytes.size) {
        spool->offset = 0;
        return false;
    }
    // These bytes have been parsed once, so this cannot fail.
    record_parse(&spool->record,
                 (Text){spool->bytes.data + spool->offset, spool->bytes.size - spool->offset});
    spool->offset += spool->record.bytes.size;
    return true;
}

void spool_free(Spool *spool) {
    buffer_free(&spool->bytes);
    record_free(&spool->record);
    *spool = (Spool){0};
}
