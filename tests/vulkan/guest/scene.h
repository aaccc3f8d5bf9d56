/*
 * A small frame that touches each part of the driver: a compressed upload, a multisampled draw, a copy and a
 * dispatch. Errors are returned, never asserted, so it serves any thread and survives any failure.
 */
#pragma once

#include "fixture.h"

#include <pthread.h>

/* What a frame gives when its picture is wrong although no call failed. */
#define SCENE_WRONG_PICTURE VK_RESULT_MAX_ENUM

struct scene_device {
    VkInstance instance;
    VkDevice device;
    VkQueue queue;
    pthread_mutex_t queue_mutex;
};

enum scene_image {
    SCENE_TEXTURE,
    SCENE_SAMPLES,
    SCENE_PICTURE,
    SCENE_IMAGE_COUNT,
};

struct scene {
    struct scene_device *owner;
    uint32_t number; /* Scenes with different numbers have different shaders. */
    VkDeviceMemory memory;
    struct scene_data *data;
    VkBuffer buffer;
    VkImage images[SCENE_IMAGE_COUNT];
    VkImageView views[SCENE_IMAGE_COUNT];
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineCache cache;
    VkPipeline graphics;
    VkPipeline compute;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
};

/* Each of the two may be destroyed after its creation has failed. */
VkResult scene_device_create(struct scene_device *device);
void scene_device_destroy(struct scene_device *device);
VkResult scene_create(struct scene *scene, struct scene_device *owner, uint32_t number);
void scene_destroy(const struct scene *scene);

/* Records a frame and submits it. */
VkResult scene_submit(const struct scene *scene);
/* The same, then waits and checks the picture. */
VkResult scene_draw(const struct scene *scene);
/* From the instance's creation to its end, with two frames: new shaders are interpreted, then compiled. */
VkResult scene_live_once(uint32_t number);
