// The same include is read twice, and a condition decides what it means the second time.
#ifndef AGAIN
#define AGAIN
constant int listed[] = {
#define HEADER "choices/1.h"
#include __FILE__
#undef HEADER
#if __OPENCL_VERSION__ >= 100 && defined(THIRD)
#define HEADER <3.h>
#else
#define HEADER "choices/2.h"
#endif
#include __FILE__
#ifdef THIRD
#define one 3
#endif
#define TEXT(x) #x
#define NAME(x) TEXT(x)
#include NAME(choices/one.h)
};

kernel void both(global int *out) { *out = 100 * listed[0] + 10 * listed[1] + listed[2]; }
#else
#include HEADER
#endif
