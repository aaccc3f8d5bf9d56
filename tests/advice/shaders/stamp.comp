// Changes one pixel of an image.
#version 450

layout(binding = 0, rgba8) uniform image2DArray picture;

void main()
{
    imageStore(picture, ivec3(16, 16, 0), imageLoad(picture, ivec3(17, 17, 0)));
}
