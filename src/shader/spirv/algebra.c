/* Products of vectors and matrices, and the geometric functions of GLSL.std.450. */
#include "shader/spirv/translator.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Column by column. A vector is one column. */
struct matrix {
    const tp_value *elements;
    uint32_t columns;
    uint32_t rows;
};

static struct matrix read_matrix(struct tp_spirv *spirv, uint32_t word)
{
    const struct tp_spirv_value *value = tp_spirv_operand(spirv, word);
    if (value->type->kind == TP_SPIRV_MATRIX)
        return (struct matrix){value->scalars, value->type->length, value->type->element->length};
    return (struct matrix){value->scalars, 1, tp_spirv_component_count(spirv, word)};
}

static struct matrix read_row(struct tp_spirv *spirv, uint32_t word)
{
    uint32_t count = tp_spirv_component_count(spirv, word);
    return (struct matrix){tp_spirv_scalars(spirv, word, count), count, 1};
}

static tp_value at(struct matrix matrix, uint32_t column, uint32_t row)
{
    return matrix.elements[column * matrix.rows + row];
}

static tp_value product_element(struct tp_builder *builder, struct matrix left, struct matrix right,
                                uint32_t column, uint32_t row)
{
    tp_value sum = tp_fmul(builder, at(left, 0, row), at(right, column, 0));
    for (uint32_t i = 1; i < left.columns; i++)
        sum = tp_spirv_multiply_add(builder, at(left, i, row), at(right, column, i), sum);
    return sum;
}

static tp_value dot(struct tp_builder *builder, const tp_value *a, const tp_value *b, uint32_t count)
{
    return product_element(builder, (struct matrix){a, count, 1}, (struct matrix){b, 1, count}, 0, 0);
}

static void multiply(struct tp_spirv *spirv, struct matrix left, struct matrix right)
{
    if (left.columns != right.rows)
        tp_spirv_fail(spirv, "the sizes in a product do not agree");
    tp_value *result = tp_spirv_result_scalars(spirv, left.rows * right.columns);
    for (uint32_t i = 0; i < left.rows * right.columns; i++)
        result[i] = product_element(&spirv->builder, left, right, i / left.rows, i % left.rows);
}

static void transpose(struct tp_spirv *spirv, struct matrix matrix)
{
    tp_value *result = tp_spirv_result_scalars(spirv, matrix.columns * matrix.rows);
    for (uint32_t i = 0; i < matrix.columns * matrix.rows; i++)
        result[i] = at(matrix, i % matrix.columns, i / matrix.columns);
}

void tp_spirv_translate_algebra(struct tp_spirv *spirv)
{
    switch (tp_spirv_opcode(spirv)) {
    case SpvOpTranspose:
        transpose(spirv, read_matrix(spirv, 3));
        break;
    case SpvOpVectorTimesMatrix:
    case SpvOpDot:
        multiply(spirv, read_row(spirv, 3), read_matrix(spirv, 4));
        break;
    case SpvOpOuterProduct:
        multiply(spirv, read_matrix(spirv, 3), read_row(spirv, 4));
        break;
    default:
        multiply(spirv, read_matrix(spirv, 3), read_matrix(spirv, 4));
    }
}

/* The determinant of the columns and rows whose bits are set. Later passes merge the repeated minors. */
static tp_value minor_of(struct tp_builder *builder, struct matrix matrix, uint32_t columns, uint32_t rows)
{
    uint32_t column = (uint32_t)__builtin_ctz(columns);
    uint32_t other_columns = columns & (columns - 1);
    if (!other_columns)
        return at(matrix, column, (uint32_t)__builtin_ctz(rows));

    tp_value sum = NULL;
    bool is_negative = false;
    TP_FOR_EACH_BIT (row, rows) {
        tp_value element = at(matrix, column, (uint32_t)row);
        tp_value rest = minor_of(builder, matrix, other_columns, rows & ~(1u << row));
        if (is_negative)
            element = tp_fneg(builder, element);
        sum = sum ? tp_spirv_multiply_add(builder, element, rest, sum) : tp_fmul(builder, element, rest);
        is_negative = !is_negative;
    }
    return sum;
}

static void invert(struct tp_spirv *spirv, bool only_determinant)
{
    struct tp_builder *builder = &spirv->builder;
    struct matrix matrix = read_matrix(spirv, TP_SPIRV_X);
    uint32_t size = matrix.columns;
    if (matrix.rows != size || size < 2)
        tp_spirv_fail(spirv, "a matrix must be square");
    uint32_t all = (1u << size) - 1;
    tp_value determinant = minor_of(builder, matrix, all, all);
    if (only_determinant) {
        tp_spirv_scalar_result(spirv, determinant);
        return;
    }
    tp_value scale = tp_fdiv(builder, tp_float_constant(builder, determinant->type, 1), determinant);
    tp_value *result = tp_spirv_result_scalars(spirv, size * size);
    for (uint32_t i = 0; i < size * size; i++) {
        uint32_t column = i / size;
        uint32_t row = i % size;
        tp_value cofactor = minor_of(builder, matrix, all & ~(1u << row), all & ~(1u << column));
        result[i] = tp_fmul(builder, cofactor, (column + row) % 2 ? tp_fneg(builder, scale) : scale);
    }
}

static tp_value length_of(struct tp_builder *builder, const tp_value *x, uint32_t count)
{
    return count == 1 ? tp_fabs(builder, x[0]) : tp_fsqrt(builder, dot(builder, x, x, count));
}

static void distance(struct tp_spirv *spirv, const tp_value *x, uint32_t count)
{
    const tp_value *y = tp_spirv_scalars(spirv, TP_SPIRV_X + 1, count);
    tp_value difference[TP_SPIRV_MAX_COMPONENTS] = {0};
    for (uint32_t i = 0; i < count; i++)
        difference[i] = tp_fsub(&spirv->builder, x[i], y[i]);
    tp_spirv_scalar_result(spirv, length_of(&spirv->builder, difference, count));
}

static void normalize(struct tp_spirv *spirv, const tp_value *x, uint32_t count)
{
    struct tp_builder *builder = &spirv->builder;
    tp_value length = length_of(builder, x, count);
    tp_value scale = tp_fdiv(builder, tp_float_constant(builder, length->type, 1), length);
    tp_value *result = tp_spirv_result_scalars(spirv, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = count == 1 ? tp_fdiv(builder, x[i], length) : tp_fmul(builder, x[i], scale);
}

/* Not fused, so that the product of parallel vectors is exactly zero. */
static void cross(struct tp_spirv *spirv)
{
    struct tp_builder *builder = &spirv->builder;
    const tp_value *x = tp_spirv_scalars(spirv, TP_SPIRV_X, 3);
    const tp_value *y = tp_spirv_scalars(spirv, TP_SPIRV_X + 1, 3);
    tp_value *result = tp_spirv_result_scalars(spirv, 3);
    builder->exact = true;
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = (i + 1) % 3;
        uint32_t last = (i + 2) % 3;
        result[i] = tp_fsub(builder, tp_fmul(builder, x[next], y[last]), tp_fmul(builder, y[next], x[last]));
    }
}

static void face_forward(struct tp_spirv *spirv, const tp_value *normal, uint32_t count)
{
    struct tp_builder *builder = &spirv->builder;
    tp_value facing = dot(builder, tp_spirv_scalars(spirv, TP_SPIRV_X + 1, count),
                          tp_spirv_scalars(spirv, TP_SPIRV_X + 2, count), count);
    tp_value is_toward = tp_flt(builder, facing, tp_constant(builder, facing->type, 0));
    tp_value *result = tp_spirv_result_scalars(spirv, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = tp_select(builder, is_toward, normal[i], tp_fneg(builder, normal[i]));
}

static void reflect(struct tp_spirv *spirv, const tp_value *incident, uint32_t count)
{
    struct tp_builder *builder = &spirv->builder;
    const tp_value *normal = tp_spirv_scalars(spirv, TP_SPIRV_X + 1, count);
    tp_value cosine = dot(builder, normal, incident, count);
    tp_value scale = tp_fmul(builder, cosine, tp_float_constant(builder, cosine->type, -2));
    tp_value *result = tp_spirv_result_scalars(spirv, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = tp_spirv_multiply_add(builder, scale, normal[i], incident[i]);
}

static void refract(struct tp_spirv *spirv, const tp_value *incident, uint32_t count)
{
    struct tp_builder *builder = &spirv->builder;
    const tp_value *normal = tp_spirv_scalars(spirv, TP_SPIRV_X + 1, count);
    tp_value cosine = dot(builder, normal, incident, count);
    tp_value zero = tp_constant(builder, cosine->type, 0);
    tp_value one = tp_float_constant(builder, cosine->type, 1);
    tp_value eta = tp_f2f(builder, cosine->type, tp_spirv_scalar(spirv, TP_SPIRV_X + 2));
    tp_value sine_squared = tp_fsub(builder, one, tp_fmul(builder, cosine, cosine));
    tp_value k = tp_fsub(builder, one, tp_fmul(builder, tp_fmul(builder, eta, eta), sine_squared));
    tp_value scale = tp_spirv_multiply_add(builder, eta, cosine, tp_fsqrt(builder, k));
    tp_value *result = tp_spirv_result_scalars(spirv, count);
    for (uint32_t i = 0; i < count; i++) {
        tp_value bent =
            tp_fsub(builder, tp_fmul(builder, eta, incident[i]), tp_fmul(builder, scale, normal[i]));
        result[i] = tp_select(builder, tp_flt(builder, k, zero), zero, bent);
    }
}

static void translate_geometric(struct tp_spirv *spirv, uint32_t function)
{
    uint32_t count = tp_spirv_component_count(spirv, TP_SPIRV_X);
    const tp_value *x = tp_spirv_scalars(spirv, TP_SPIRV_X, count);
    switch (function) {
    case GLSLstd450Length:
        tp_spirv_scalar_result(spirv, length_of(&spirv->builder, x, count));
        break;
    case GLSLstd450Distance:
        distance(spirv, x, count);
        break;
    case GLSLstd450Cross:
        cross(spirv);
        break;
    case GLSLstd450Normalize:
        normalize(spirv, x, count);
        break;
    case GLSLstd450FaceForward:
        face_forward(spirv, x, count);
        break;
    case GLSLstd450Reflect:
        reflect(spirv, x, count);
        break;
    default:
        refract(spirv, x, count);
    }
}

bool tp_spirv_translate_glsl_algebra(struct tp_spirv *spirv)
{
    uint32_t function = tp_spirv_word(spirv, 4);
    if (function == GLSLstd450Determinant || function == GLSLstd450MatrixInverse)
        invert(spirv, function == GLSLstd450Determinant);
    else if (function >= GLSLstd450Length && function <= GLSLstd450Refract)
        translate_geometric(spirv, function);
    else
        return false;
    return true;
}

/* Gives the number of components. A scalar is four packed bytes. */
static uint32_t widen_factors(struct tp_spirv *spirv, uint32_t word, bool is_signed, tp_value *factors)
{
    uint32_t count = tp_spirv_component_count(spirv, word);
    const tp_value *given = tp_spirv_scalars(spirv, word, count);
    tp_value bytes[TP_SPIRV_MAX_COMPONENTS];
    if (count == 1) {
        count = TP_COUNT_OF(bytes);
        tp_spirv_repack(spirv, given, 1, bytes, count, TP_IR_I8);
        given = bytes;
    }
    for (uint32_t i = 0; i < count; i++)
        factors[i] = tp_convert(&spirv->builder, is_signed ? TP_OP_I2I : TP_OP_U2U,
                                tp_spirv_type(spirv, 1)->scalar, given[i]);
    return count;
}

static tp_value saturating_add(struct tp_builder *builder, tp_value a, tp_value b, bool is_signed)
{
    if (!is_signed)
        return tp_iadd(builder, a, tp_umin(builder, b, tp_bit_not(builder, a)));
    tp_value zero = tp_constant(builder, a->type, 0);
    tp_value highest = tp_constant(builder, a->type, tp_ir_type_mask(a->type) >> 1);
    tp_value most = tp_isub(builder, highest, tp_imax(builder, a, zero));
    tp_value least = tp_isub(builder, tp_bit_not(builder, highest), tp_imin(builder, a, zero));
    return tp_iadd(builder, a, tp_imin(builder, tp_imax(builder, b, least), most));
}

void tp_spirv_translate_integer_dot(struct tp_spirv *spirv)
{
    struct tp_builder *builder = &spirv->builder;
    SpvOp opcode = tp_spirv_opcode(spirv);
    bool is_signed = opcode != SpvOpUDot && opcode != SpvOpUDotAccSat;
    tp_value a[TP_SPIRV_MAX_COMPONENTS];
    tp_value b[TP_SPIRV_MAX_COMPONENTS];
    uint32_t count = widen_factors(spirv, 3, is_signed, a);
    if (widen_factors(spirv, 4, opcode == SpvOpSDot || opcode == SpvOpSDotAccSat, b) != count)
        tp_spirv_fail(spirv, "the sizes in a product do not agree");

    tp_value sum = tp_constant(builder, tp_spirv_type(spirv, 1)->scalar, 0);
    for (uint32_t i = 0; i < count; i++)
        sum = tp_iadd(builder, sum, tp_imul(builder, a[i], b[i]));
    if (opcode >= SpvOpSDotAccSat)
        sum = saturating_add(builder, sum, tp_spirv_scalar(spirv, 5), is_signed);
    tp_spirv_scalar_result(spirv, sum);
}
