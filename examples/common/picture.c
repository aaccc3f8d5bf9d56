// Moves pictures between the device, the host and PNG files.
#include "common/picture.h"

#include <math.h>
#include <png.h>
#include <string.h>

struct ex_buffer ex_create_pixel_buffer(struct ex_app *app, VkExtent2D size)
{
    return ex_create_buffer(app, (VkDeviceSize)size.width * size.height * EX_RGBA8_B,
                            VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

static VkBufferImageCopy whole_image(const struct ex_image *image)
{
    return (VkBufferImageCopy){
        .imageSubresource = EX_COLOR_LAYER,
        .imageExtent = {image->size.width, image->size.height, 1},
    };
}

void ex_copy_to_buffer(const struct ex_app *app, const struct ex_image *image, const struct ex_buffer *buffer)
{
    VkBufferImageCopy region = whole_image(image);
    ex_begin_label(app, "read back");
    vkCmdCopyImageToBuffer(app->commands, image->handle, image->resting_layout, buffer->handle, 1, &region);
    ex_end_label(app);
}

void ex_save_image(struct ex_app *app, const struct ex_image *image, const char *path)
{
    struct ex_buffer buffer = ex_create_pixel_buffer(app, image->size);
    ex_copy_to_buffer(app, image, &buffer);
    ex_submit(app);

    enum {
        RGB_B = 3
    };
    uint8_t *pixels = buffer.data;
    for (size_t pixel = 0; pixel < (size_t)image->size.width * image->size.height; pixel++)
        memmove(pixels + pixel * RGB_B, pixels + pixel * EX_RGBA8_B, RGB_B);
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = image->size.width,
        .height = image->size.height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    if (!png_image_write_to_file(&png, path, 0, pixels, 0, NULL))
        ex_fail("cannot write %s: %s", path, png.message);
}

void ex_show_pixels(struct ex_app *app, const struct ex_buffer *pixels)
{
    VkBufferImageCopy region = whole_image(&app->target);
    ex_upload(app, &app->target, pixels, &region, 1);
}

void ex_show_numbers(struct ex_app *app, const float *numbers, VkExtent2D grid)
{
    float least = INFINITY;
    float greatest = -INFINITY;
    for (size_t index = 0; index < (size_t)grid.width * grid.height; index++) {
        least = fminf(least, numbers[index]);
        greatest = fmaxf(greatest, numbers[index]);
    }
    float scale = greatest > least ? UINT8_MAX / (greatest - least) : 0;

    const struct ex_image *target = &app->target;
    struct ex_buffer buffer = ex_create_pixel_buffer(app, target->size);
    uint8_t *pixel = buffer.data;
    for (size_t y = 0; y < target->size.height; y++) {
        const float *row = numbers + y * grid.height / target->size.height * grid.width;
        for (size_t x = 0; x < target->size.width; x++, pixel += EX_RGBA8_B)
            memset(pixel, (int)lroundf((row[x * grid.width / target->size.width] - least) * scale),
                   EX_RGBA8_B);
    }
    ex_show_pixels(app, &buffer);
}
