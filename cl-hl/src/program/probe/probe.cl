// The start of a type probe. text.rs adds CL_HL_NUMBER, a line for each question and the last brace.
#pragma clang diagnostic ignored "-Weverything"
#define CL_HL_SAME(A, B) __builtin_types_compatible_p(A, B)
#define CL_HL_ANSWER(i, size, place, number) \
    cl_hl_out[4 * i] = 1; cl_hl_out[4 * i + 1] = size; cl_hl_out[4 * i + 2] = place; cl_hl_out[4 * i + 3] = number;

// An array of a type without a size, such as void or sampler_t, is an error; its sizeof may not be.
// The array's own size is rounded up to an aligned typedef's alignment.
#define CL_HL_TYPE(i, T) CL_HL_ANSWER(i, 0 * sizeof(T[1]) + sizeof(T), __alignof__(T), CL_HL_NUMBER(T))
#define CL_HL_SAMPLER(i, T) CL_HL_ANSWER(i, CL_HL_SAME(T, sampler_t), 0, 0)

// Arrays are classed as pointers too, but unlike them change type after a comma.
#define CL_HL_IS_POINTER(x) (__builtin_classify_type(x) == 5 && CL_HL_SAME(__typeof__(x), __typeof__((0, x))))
#define CL_HL_VALUE(i, x, offset) { \
    typedef __typeof__((0, x)) cl_hl_type; \
    CL_HL_ANSWER(i, sizeof(x), offset, CL_HL_IS_POINTER(x) ? 0xffffffffu : CL_HL_NUMBER(cl_hl_type)) }
#define CL_HL_MEMBER(i, T, member) CL_HL_VALUE(i, ((T *)0)->member, __builtin_offsetof(T, member))

struct cl_hl_control { int cl_hl_first; float cl_hl_second; };

__kernel void cl_hl_probe(__global unsigned int *cl_hl_out) {
    // The host has made room for answers of this width.
    typedef char cl_hl_width[sizeof(*cl_hl_out) == 4 ? 1 : -1];
