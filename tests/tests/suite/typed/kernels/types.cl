// Each kernel writes every member, so that one in the wrong place shows.

typedef enum { OFF, ON = 7 } Switch;
#ifndef BACKWARDS
#define BACKWARDS -1
#endif
enum direction { BACK = BACKWARDS, FORTH = 1 };

/* A point with a mass. */
typedef struct particle {
    uchar kind;  // 0 for dust
    float3 at;
    float mass[2];
    bool is_alive;
    Switch light;
} particle_t;

typedef struct __attribute__((packed)) {
    uchar tag;
    float value;
    float4 colour;
    ushort counts[2];
} Packed;

#pragma pack(push, 2)
typedef struct { uchar tag; int value; short last; } HalfPacked;
#pragma pack(pop)

typedef struct __attribute__((aligned(64))) {
    int first;
    int far __attribute__((aligned(16)));
    float samples[40];
} Aligned;

typedef union {
    float real;
    uint bits;
    struct { ushort low, high; };
    struct { uchar tag; ushort rest; } parts;
} Word;

struct node {
    union { float weights[4]; int4 children; };
    struct { int depth; };
    struct { short x, y; } corner;
    Word words[2];
    Packed packed_;
    enum direction type;
    int self;
};

typedef struct { float x, y; } __attribute__((aligned(8))) Point;
typedef struct { int id; Point ends[2]; } Line;

typedef struct Body Body;
struct Body {
    float4 at;
#ifdef RETYPED
    int counter;
#else
    uint count;
#endif
#ifdef CHARGED
    float charge;
#endif
};
typedef struct { float x, y, z; } Triple __attribute__((aligned(16)));
typedef struct { union { int i; float f; }; union { int _bytes; float g; } named; int union0; } Clashes;

kernel void odd(global Body *body, global const Triple *triple, global const Clashes *clashes) {
    body->at.x = triple->z + clashes->f + clashes->named._bytes + clashes->union0;
}

kernel void particles(global particle_t *to, global const particle_t *from, Switch light) {
    to->kind = from->kind + 1;
    to->at = from->at * 2;
    to->mass[0] = from->mass[1];
    to->mass[1] = from->mass[0];
    to->is_alive = from->light == OFF;
    to->light = light;
}

kernel void layouts(global Packed *packed, global HalfPacked *halves, global Aligned *aligned) {
    size_t i = get_global_id(0);
    packed[i].tag += 1;
    packed[i].value += 2;
    packed[i].colour += 3;
    packed[i].counts[1] += 4;
    halves[i].value += halves[i].tag;
    halves[i].last = -5;
    aligned[i].far = aligned[i].first + 6;
    aligned[i].samples[39] = 7;
}

kernel void nodes(global struct node *node, global const Word *word) {
    node->children.w = node->weights[1];
    node->depth = word->high;
    node->corner.y = word->parts.rest;
    node->words[1].real = 2;
    node->packed_.value = word->real;
    node->type = BACK;
    node->self = 9;
}

kernel void lines(global Line *line, Point by) {
    line->ends[1].x += by.x;
    line->ends[1].y += by.y;
}
