// The start of a type probe. probe.rs adds CL_HL_NUMBER, a line for each question and the last brace.
#pragma clang diagnostic ignored "-Weverything"
#define CL_HL_SAME(A, B) __builtin_types_compatible_p(A, B)
#define CL_HL_ANSWER(i, size, place, number) \
    cl_hl_out[3 * i] = size; cl_hl_out[3 * i + 1] = place; cl_hl_out[3 * i + 2] = number;

// An array of a type without a size, such as void or sampler_t, is an error; its sizeof may not be.
#define CL_HL_TYPE(i, T) CL_HL_ANSWER(i, sizeof(T[1]), __alignof__(T), CL_HL_NUMBER(T))

// Arrays are classed as pointers too, but unlike them change type after a comma.
#define CL_HL_IS_POINTER(x) (__builtin_classify_type(x) == 5 && CL_HL_SAME(__typeof__(x), __typeof__((0, x))))
#define CL_HL_VALUE(i, x, offset) \
    CL_HL_ANSWER(i, sizeof(x), offset, CL_HL_IS_POINTER(x) ? 0xffffffffu : CL_HL_NUMBER(__typeof__((0, x))))
#define CL_HL_MEMBER(i, T, member) CL_HL_VALUE(i, ((T *)0)->member, __builtin_offsetof(T, member))

struct cl_hl_control { int cl_hl_first; float cl_hl_second; };

__kernel void cl_hl_probe(__global uint *cl_hl_out) {
