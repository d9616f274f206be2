// A sparse matrix times a dense one, in single precision.
#include "internal.h"

// Add the rows from `first` up to `last` of matrix @ other to those of `out`.
int64_t add_product(const Sparse *matrix, int64_t first, int64_t last, const float *other,
                    int64_t width, float *out) {
    for (int64_t i = first; i < last; i++) {
        float *restrict row = out + i * width;
        int64_t p = matrix->indptr[i], end = matrix->indptr[i + 1];
        for (; p + 4 <= end; p += 4) {  // adding four rows at once saves writes to `row`
            const int32_t *at = matrix->indices + p;
            const float *a = other + at[0] * width, *b = other + at[1] * width;
            const float *c = other + at[2] * width, *d = other + at[3] * width;
            float u = matrix->data[p], v = matrix->data[p + 1];
            float w = matrix->data[p + 2], x = matrix->data[p + 3];
            for (int64_t j = 0; j < width; j++) row[j] += u * a[j] + v * b[j] + w * c[j] + x * d[j];
        }
        for (; p < end; p++) {
            const float *a = other + matrix->indices[p] * width, u = matrix->data[p];
            for (int64_t j = 0; j < width; j++) row[j] += u * a[j];
        }
    }
    return 0;
}
