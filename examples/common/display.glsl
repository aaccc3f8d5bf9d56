// From radiance to what a display takes: Reinhard's curve, then a gamma of 2.

vec3 to_display(vec3 radiance)
{
    return sqrt(radiance / (1.0 + radiance));
}
