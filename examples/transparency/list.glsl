// A linked list of fragments for each pixel. A link is a node's index plus 1, and 0 ends the list.

struct Node {
    uint depth;
    uint color;
    uint next;
};

layout(binding = 4) buffer Heads {
    uint screen_width;
    uint node_count;
    uint heads[];
};
layout(binding = 5) buffer Nodes { Node nodes[]; };

// Helper invocations may lie past the screen's edge.
uint pixel_index()
{
    return min(uint(gl_FragCoord.y) * screen_width + uint(gl_FragCoord.x), heads.length() - 1);
}
