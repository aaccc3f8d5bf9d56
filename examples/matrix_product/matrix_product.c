// Multiplies two square matrices in blocks, through shared memory, and checks the product on the host.
#include "common/picture.h"
#include "common/pipeline.h"
#include "common/vectors.h"
#include "matrix_product.comp.h"

#include <stdlib.h>

enum {
    BLOCK_SIDE = 16
};

// Small whole numbers keep every sum exact, in any order.
static struct ex_buffer create_matrix(struct ex_app *app, size_t side, uint32_t seed)
{
    struct ex_buffer matrix =
        ex_create_buffer(app, side * side * sizeof(float), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    for (size_t index = 0; index < side * side; index++)
        ((float *)matrix.data)[index] = floorf(ex_random(&seed, -4, 5));
    return matrix;
}

static double *multiply_vector(const float *matrix, const double *vector, size_t side)
{
    double *product = ex_allocate(side, sizeof *product);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++)
            product[row] += matrix[row * side + column] * vector[column];
    }
    return product;
}

// Freivalds's check: (A B) x must equal A (B x), which takes far less work than the product.
static bool is_product(const float *left, const float *right, const float *product, size_t side)
{
    double *probe = ex_allocate(side, sizeof *probe);
    for (size_t index = 0; index < side; index++)
        probe[index] = (double)index + 1;
    double *halfway = multiply_vector(right, probe, side);
    double *expected = multiply_vector(left, halfway, side);
    double *found = multiply_vector(product, probe, side);
    bool equal = true;
    for (size_t index = 0; index < side; index++)
        equal &= found[index] == expected[index];
    free(probe);
    free(halfway);
    free(expected);
    free(found);
    return equal;
}

int main(int argc, char **argv)
{
    uint32_t blocks = 32;
    const struct ex_option options[] = {
        {"--blocks", "a matrix's side is 16 x N (32)", &blocks, .minimum = 1, .maximum = 256},
        {0},
    };
    struct ex_program program = {
        "Multiplies two matrices. The picture shows the product.", {512, 512}, options};
    struct ex_settings settings = ex_parse_options(&program, argc, argv);
    struct ex_app *app =
        ex_open(&settings, &(struct ex_needs){.target_usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT});

    uint32_t side = blocks * BLOCK_SIDE;
    struct ex_buffer left = create_matrix(app, side, 1);
    struct ex_buffer right = create_matrix(app, side, 2);
    struct ex_buffer product = create_matrix(app, side, 3);
    const struct ex_binding buffers[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &left},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &right},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &product},
    };
    struct ex_bindings bindings = ex_create_bindings(app, buffers, EX_COUNT(buffers));
    struct ex_pipeline pipeline = ex_create_compute_pipeline(app, EX_SHADER(matrix_product_comp), &bindings);
    // A window shows the left matrix until there is a product.
    ex_show_numbers(app, left.data, (VkExtent2D){side, side});

    while (ex_begin_frame(app)) {
        ex_push(app, &pipeline, &side, sizeof side);
        ex_dispatch(app, "matrix product", &pipeline, (VkExtent2D){blocks, blocks});
        ex_end_frame(app);
    }
    bool correct = is_product(left.data, right.data, product.data, side);
    ex_show_numbers(app, product.data, (VkExtent2D){side, side});
    ex_close(app);
    if (!correct)
        ex_fail("the product is wrong");
    return 0;
}
