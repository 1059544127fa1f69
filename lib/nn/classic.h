// The published convolutional network: 1,169,110 parameters for three channels and six classes.
#pragma once

#include "nn/network.h"

enum { CLASSIC_SIDE = 256 };

// The layers only; initialise them next. `input` is CLASSIC_SIDE square in the published method.
Network classic_cnn(Shape input, size_t classes);
