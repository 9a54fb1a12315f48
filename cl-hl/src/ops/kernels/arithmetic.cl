// The steps of an expression, each with the result that Rust gives. `type` is the result's type.

// Without this, whether a * b + c rounds once or twice would be up to each compiler.
#pragma OPENCL FP_CONTRACT OFF

#define WRAP(type, a, op, b) ((type)((WRAPPING(type))(a) op (WRAPPING(type))(b)))
#define ADD(type, a, b) WRAP(type, a, +, b)
#define SUB(type, a, b) WRAP(type, a, -, b)
#define MUL(type, a, b) WRAP(type, a, *, b)
#define NEG(type, a) ((type)(-(WRAPPING(type))(a)))

// Processors trap on x / 0 and MIN / -1 even in a branch not taken, once it has been vectorised.
// So the division itself never sees those divisors.
#define IS_MINUS_ONE(type, b) ((type)-1 < 0 && (b) == (type)-1)
#define DIVISOR(type, b) ((b) == 0 || IS_MINUS_ONE(type, b) ? (type)1 : (b))
#define INT_DIV(type, a, b) \
    ((b) == 0 ? (type)0 : IS_MINUS_ONE(type, b) ? NEG(type, a) : (type)((a) / DIVISOR(type, b)))
#define INT_REM(type, a, b) ((b) == 0 ? (a) : (type)((a) % DIVISOR(type, b)))
#define INT_ABS(type, a) ((type)-1 < 0 ? INT_MAX_OF(type, a, NEG(type, a)) : (a))
#define INT_MIN_OF(type, a, b) min((type)(a), (type)(b))
#define INT_MAX_OF(type, a, b) max((type)(a), (type)(b))
#define INT_CLAMP(type, a, low, high) INT_MIN_OF(type, INT_MAX_OF(type, a, low), high)

#define FLOAT_DIV(type, a, b) ((a) / (b))
#define FLOAT_REM(type, a, b) fmod(a, b)
#define FLOAT_ABS(type, a) fabs(a)
#define FLOAT_MIN_OF(type, a, b) fmin(a, b)
#define FLOAT_MAX_OF(type, a, b) fmax(a, b)
#define FLOAT_CLAMP(type, a, low, high) (isnan(a) ? (a) : fmin(fmax(a, low), high))

#define LT(type, a, b) ((a) < (b))
#define LE(type, a, b) ((a) <= (b))
#define GT(type, a, b) ((a) > (b))
#define GE(type, a, b) ((a) >= (b))
#define EQ(type, a, b) ((a) == (b))
#define NE(type, a, b) ((a) != (b))
#define AND(type, a, b) ((a) & (b))
#define OR(type, a, b) ((a) | (b))
#define NOT(type, a) (!(a))
#define SELECT(type, condition, a, b) ((condition) ? (a) : (b))

#define CONVERT(type, a) ((type)(a))
// What fits an int goes by way of one: rusticl 22.3 crashes while it compiles float to char.
#define SATURATE(type, a)              \
    (isnan(a)           ? (type)0      \
     : sizeof(type) < 4 ? convert_##type##_sat(convert_int_sat(a)) : convert_##type##_sat(a))
