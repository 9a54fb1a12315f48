#pragma once

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#ifndef __has_include
#define __has_include(x) 0
#endif

#if __has_include("factor.h") && !__has_include("Cargo.toml") && !__has_include(<stdint.h>)
#include "factor.h"
#endif
