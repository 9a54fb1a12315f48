#pragma once

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#if __has_include("factor.h") && !__has_include("absent.h")
#include "factor.h"
#endif
