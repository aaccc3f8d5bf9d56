// Writes a buffer that nothing else uses.
#version 450

layout(binding = 0) buffer Counts { uint count; };

void main()
{
    count++;
}
