#define TEXT(x) #x
#define NAME(x) TEXT(x)

constant int chosen[] = {
#include NAME(choices/CHOICE.h)
};

kernel void choice(global int *out) { *out = chosen[0]; }
