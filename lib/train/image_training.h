// Trains, validates and calibrates an image model.
#pragma once

#include "train/cnn_fit.h"

// Closes the set, appends the model's parts, and tells the user what to expect of it.
bool train_image_model(ImageSet *set, CnnPlan plan, const Head *head, Buffer *model);
