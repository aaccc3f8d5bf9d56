// The light meter: struct meter.

layout(binding = 4) METER_ACCESS buffer Meter {
    uvec2 screen_size;
    float exposure;
    uint sums[];
} meter;
