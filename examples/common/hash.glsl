// Thirty-two random bits for each pixel and seed, the same on every driver.

uint hash(uvec2 pixel, uint seed)
{
    uint bits = (pixel.x + 1u) * 0x9E3779B1u ^ (pixel.y + 1u) * 0x85EBCA77u ^ seed * 0xC2B2AE3Du;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6Du;
    bits = (bits ^ bits >> 12) * 0x297A2D39u;
    return bits ^ bits >> 15;
}
