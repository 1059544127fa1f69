// Saves an image as a PNG file at its own size.
#pragma once

#include "stream/record.h"

// The file is FOLDER/NUMBER.png, with six digits. The folder is made if need be.
bool image_save_png(const Image *image, const char *folder, size_t number);
