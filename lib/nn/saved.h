// A network as one MessagePack value.
#pragma once

#include "nn/network.h"
#include "stream/value.h"

void network_pack(Buffer *out, const Network *network);

// Checks every size before it allocates. The network is to be freed even on failure. The caller
// checks that `input` and network_output() are what it will feed and read.
bool network_load(Network *network, const Value *packed);
