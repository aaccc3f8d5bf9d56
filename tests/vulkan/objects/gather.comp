// Copies one word from each descriptor, so that the test sees what each holds.
#version 450

layout(set = 0, binding = 0) buffer Result { uint words[]; } result;
layout(set = 0, binding = 2) buffer First { uint word; } first[2];
layout(set = 0, binding = 7) buffer Second { uint word; } second;
layout(set = 0, binding = 8) uniform Dynamic { uint word; } dynamic[2];
layout(set = 0, binding = 9) uniform FirstBlock { uint word; } first_block;
layout(set = 0, binding = 11) uniform SecondBlock { uint word; } second_block;

void main()
{
    result.words[0] = first[0].word;
    result.words[1] = first[1].word;
    result.words[2] = second.word;
    result.words[3] = dynamic[0].word;
    result.words[4] = dynamic[1].word;
    result.words[5] = first_block.word;
    result.words[6] = second_block.word;
}
