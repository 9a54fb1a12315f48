#ifndef FACTOR
#define FACTOR 1
#endif
