#include "steps/pca_fit.h"

#include "steps/transform.h"
#include "stream/pack.h"

// The axes travel in the head, which must leave room in its 64 MiB for the other steps.
enum { USUAL_COMPONENTS = 50, FLOAT_LIMIT = 14 << 20 };
#define USUAL_VARIANCE 0.95

bool pca_observe(void *fitter, const Record *scan) {
    Sample *sample = &((PcaFitter *)fitter)->sample;
    if (sample->count == 0) {
        sample->width = scan->feature_count;
    }
    return take_features(scan, sample->width, sample_add_row(sample));
}

static void pack_components(Buffer *out, const Components *found, size_t width) {
    Map map = map_begin(out);
    pack_size(map_key(&map, "width"), width);
    pack_size(map_key(&map, "components"), found->count);
    pack_doubles(map_key(&map, "variances"), found->variances, found->count);
    pack_double(map_key(&map, "total_variance"), found->total_variance);
    pack_floats(map_key(&map, "mean"), found->mean, width);
    pack_floats(map_key(&map, "axes"), found->axes, found->count * width);
}

static bool check_room(size_t count, size_t room, size_t width) {
    return count <= room || fail("only %zu components of %zu features fit the 64 MiB of a head; "
                                 "ask for fewer with --components",
                                 room, width);
}

bool pca_pack(void *fitter, Buffer *fitted) {
    PcaFitter *fit = fitter;
    Sample *sample = &fit->sample;
    const size_t asked = (size_t)fit->components, possible = smaller(sample->count, sample->width);
    const size_t room = larger(FLOAT_LIMIT / sample->width, 1) - 1;
    if (asked > possible) {
        return fail("%zu scans of %zu features have at most %zu components; lower --components",
                    sample->count, sample->width, possible);
    }
    const bool by_share = fit->variance > 0;
    const size_t most = asked > 0 ? asked : by_share ? room + 1 : smaller(USUAL_COMPONENTS, room);
    const double share = by_share ? fit->variance : asked > 0 ? 1 : USUAL_VARIANCE;
    Components found = {0};
    const bool ok = check_room(larger(asked, 1), room, sample->width) &&
                    principal_components(sample, most, share, &found) &&
                    check_room(found.count, room, sample->width);
    if (ok && !by_share && found.count < asked) {
        note("kept %zu components; the others have no variance", found.count);
    }
    if (ok) {
        pack_components(fitted, &found, sample->width);
    }
    components_free(&found);
    return ok;
}
