/* Prints the format table as JSON, for test_format_table.py. */
#include "image/format.h"

#include <stdio.h>

static void print_format(const struct tp_format *format)
{
    printf("{\"id\": %d, \"name\": \"VK_FORMAT_%s\", \"found\": %d, \"size\": %d, \"extent\": [%d, %d], ",
           format->id, format->name, tp_format_get(format->id) == format, format->block_size_B,
           format->block_width_px, format->block_height_px);
    printf("\"compression\": %d, \"chroma_shift\": [%d, %d], \"planes\": [", format->compression,
           format->chroma_shift_x, format->chroma_shift_y);
    for (int plane = 0; plane < format->plane_count; plane++)
        printf("%s\"VK_FORMAT_%s\"", plane > 0 ? ", " : "", tp_format_get(format->planes[plane])->name);
    printf("], \"channels\": [");
    for (int slot = 0; slot < 4; slot++) {
        struct tp_channel channel = format->channels[slot];
        printf("%s[%d, %d, %d]", slot > 0 ? ", " : "", channel.type, channel.offset_bits, channel.size_bits);
    }
    printf("]}\n");
}

int main(void)
{
    for (size_t index = 0; tp_format_at(index); index++)
        print_format(tp_format_at(index));
    return 0;
}
