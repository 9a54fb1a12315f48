#pragma once

typedef uint Length;

// How much of a pixel comes from itself, and from each of its four neighbours.
typedef struct {
    float centre;
    float edge;
} Weights;
