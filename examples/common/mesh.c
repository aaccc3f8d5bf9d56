// Turns parametric surfaces into vertex and index buffers.
#include "common/mesh.h"

struct ex_vec3 ex_sphere(float u, float v)
{
    float radius = sinf(EX_PI * v);
    return (struct ex_vec3){radius * sinf(2 * EX_PI * u), -cosf(EX_PI * v), radius * cosf(2 * EX_PI * u)};
}

struct ex_vec3 ex_square(float u, float v)
{
    return (struct ex_vec3){2 * u - 1, 2 * v - 1, 0};
}

static struct ex_vertex sample_surface(ex_surface *surface, float u, float v)
{
    const float step = 1e-3F;
    // At a pole the surface has no direction along u, so directions are taken just inside the edge.
    float inner_v = fminf(fmaxf(v, 2 * step), 1 - 2 * step);
    struct ex_vec3 along_u = ex_subtract(surface(u + step, inner_v), surface(u - step, inner_v));
    struct ex_vec3 along_v = ex_subtract(surface(u, inner_v + step), surface(u, inner_v - step));
    struct ex_vec3 tangent = ex_normalize(along_u);
    return (struct ex_vertex){surface(u, v), ex_normalize(ex_cross(tangent, along_v)), tangent, u, v};
}

static uint32_t write_indices(const struct ex_mesh_info *info, uint32_t *indices)
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < info->rows; row++) {
        for (uint32_t column = 0; column < info->columns; column++) {
            uint32_t lower = row * (info->columns + 1) + column;
            uint32_t upper = lower + info->columns + 1;
            if (!info->has_poles || row > 0) {
                indices[count++] = lower;
                indices[count++] = lower + 1;
                indices[count++] = upper + 1;
            }
            if (!info->has_poles || row + 1 < info->rows) {
                indices[count++] = lower;
                indices[count++] = upper + 1;
                indices[count++] = upper;
            }
        }
    }
    return count;
}

struct ex_mesh ex_create_mesh(struct ex_app *app, const struct ex_mesh_info *info)
{
    size_t vertex_count = (size_t)(info->columns + 1) * (info->rows + 1);
    size_t triangle_count = (size_t)info->columns * info->rows * 2;
    struct ex_mesh mesh = {
        .vertices =
            ex_create_buffer(app, vertex_count * sizeof(struct ex_vertex), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT),
        .indices =
            ex_create_buffer(app, triangle_count * 3 * sizeof(uint32_t), VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
    };
    struct ex_vertex *vertex = mesh.vertices.data;
    for (uint32_t row = 0; row <= info->rows; row++) {
        float v = (float)row / (float)info->rows;
        for (uint32_t column = 0; column <= info->columns; column++)
            *vertex++ = sample_surface(info->surface, (float)column / (float)info->columns, v);
    }
    mesh.index_count = write_indices(info, mesh.indices.data);
    return mesh;
}

void ex_bind_mesh(const struct ex_app *app, const struct ex_mesh *mesh)
{
    vkCmdBindVertexBuffers(app->commands, 0, 1, &mesh->vertices.handle, &(VkDeviceSize){0});
    vkCmdBindIndexBuffer(app->commands, mesh->indices.handle, 0, VK_INDEX_TYPE_UINT32);
}
