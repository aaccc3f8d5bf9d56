// What every shader of the tile shading tests is given. `source` and `result` are the colour attachments.
#extension GL_QCOM_tile_shading : require

layout(set = 0, binding = 0) buffer Notes { uint words[]; };
layout(set = 0, binding = 1, tile_attachmentQCOM, r32ui) uniform uimage2D source;
layout(set = 0, binding = 2, tile_attachmentQCOM, r32ui) uniform uimage2D result;
layout(push_constant) uniform Sizes { ivec2 image_size; };
