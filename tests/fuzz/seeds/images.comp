// Image operations of many kinds, for a fuzzer to rearrange.
#version 460
layout(local_size_x = 16) in;

layout(binding = 0) uniform samplerCubeArray cubes;
layout(binding = 1) uniform sampler2DShadow shadows[2];
layout(binding = 2) uniform isampler2DMS samples;
layout(binding = 3, rgba8) uniform image3D volume;
layout(binding = 4, r32i) uniform iimageBuffer counters;

void main()
{
    ivec3 place = ivec3(gl_GlobalInvocationID);
    vec4 color = imageLoad(volume, place);
    color += textureGrad(cubes, color, color.xyz, color.wzy);
    color += textureGatherOffset(shadows[place.y], color.xy, color.z, place.xy);
    color.x += textureProjLod(shadows[0], color, textureQueryLevels(cubes));
    color.y += imageAtomicCompSwap(counters, imageSize(counters), 1, texelFetch(samples, place.xy, place.z).x);
    imageStore(volume, place, color);
}
