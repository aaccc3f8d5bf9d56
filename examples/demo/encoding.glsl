// Fits radiance from 0 to about 50 into values from 0 to 1. Blending and resolving happen on those values, which
// keeps bright edges smooth.

const float HEADROOM = 0.98;

vec3 encode(vec3 radiance)
{
    return sqrt(min(radiance / (1.0 + radiance), HEADROOM));
}

vec3 decode(vec3 value)
{
    vec3 compressed = min(value * value, HEADROOM);
    return compressed / (1.0 - compressed);
}
