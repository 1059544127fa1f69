// A trained image classifier, ready to answer.
#pragma once

#include "stream/fix.h"
#include "stream/model_file.h"

typedef struct ImageModel ImageModel;

// Sets *model first, even on failure. The file must outlive the model.
bool image_model_load(ImageModel **model, const ModelFile *file);

// Whether a stage of the user's own drew or changed the training images, so that locate must be
// given images rather than raw scans.
bool image_model_is_custom(const ImageModel *model);
const Labels *image_model_centroid(const ImageModel *model);

// Fills in all of the fix. The caller has set fix->truth to the scan's labels.
bool image_model_answer(ImageModel *model, const Record *scan_with_image, Fix *fix);
void image_model_free(ImageModel *model);
