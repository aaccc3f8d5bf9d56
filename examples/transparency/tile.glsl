// The layers as input attachments.
#include "transparency/nearest.glsl"

layout(binding = 4, input_attachment_index = 0) uniform usubpassInput in_depths;
layout(binding = 5, input_attachment_index = 1) uniform usubpassInput in_colors;

Layers load_layers()
{
    return Layers(subpassLoad(in_depths), subpassLoad(in_colors));
}
