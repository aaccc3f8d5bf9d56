// A pixel's four nearest fragments, nearest first. A depth is a float's bits, and a colour packed RGBA8.

const int LAYER_COUNT = 4;
const uint NO_DEPTH = 0xffffffffu;

struct Layers {
    uvec4 depths;
    uvec4 colors;
};

// Equal depths are ordered by colour, so the result does not depend on the order of arrival.
void insert(inout Layers layers, uint depth, uint color)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        uint old_depth = layers.depths[layer];
        uint old_color = layers.colors[layer];
        if (depth < old_depth || (depth == old_depth && color < old_color)) {
            layers.depths[layer] = depth;
            layers.colors[layer] = color;
            depth = old_depth;
            color = old_color;
        }
    }
}

// Blends the layers over a striped background. An empty layer has alpha 0.
vec4 composite(Layers layers, vec2 uv)
{
    vec3 result = vec3(0.25 + 0.15 * sin(150.0 * (uv.x + 0.3 * uv.y)));
    for (int layer = LAYER_COUNT - 1; layer >= 0; layer--) {
        vec4 color = unpackUnorm4x8(layers.colors[layer]);
        result = mix(result, color.rgb, color.a);
    }
    return vec4(result, 1.0);
}
