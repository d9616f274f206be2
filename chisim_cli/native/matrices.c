// Products of sparse matrices with dense results, in double precision, for the papers' methods.
#include "internal.h"

// Add the rows from `first` up to `last` of matrix @ other to those of `out`.
WIDE int64_t add_double_product(const DoubleSparse *matrix, int64_t first, int64_t last,
                                const double *other, int64_t width, double *out) {
    for (int64_t i = first; i < last; i++) {
        double *restrict row = out + i * width;
        int64_t p = matrix->indptr[i], end = matrix->indptr[i + 1];
        for (; p + 4 <= end; p += 4) {  // adding four rows at once saves writes to `row`
            const int32_t *at = matrix->indices + p;
            const double *a = other + at[0] * width, *b = other + at[1] * width;
            const double *c = other + at[2] * width, *d = other + at[3] * width;
            double u = matrix->data[p], v = matrix->data[p + 1];
            double w = matrix->data[p + 2], x = matrix->data[p + 3];
            for (int64_t j = 0; j < width; j++) row[j] += u * a[j] + v * b[j] + w * c[j] + x * d[j];
        }
        for (; p < end; p++) {
            const double *a = other + matrix->indices[p] * width, u = matrix->data[p];
            for (int64_t j = 0; j < width; j++) row[j] += u * a[j];
        }
    }
    return 0;
}

// Add matrix' diag(weights) matrix to the upper triangle of `out`. The indices must be sorted.
int64_t add_upper_gram(const DoubleSparse *matrix, int64_t n_rows, const double *weights,
                       int64_t side, double *out) {
    const int32_t *indices = matrix->indices;
    const double *data = matrix->data;
    for (int64_t i = 0; i < n_rows; i++) {
        for (int64_t p = matrix->indptr[i], end = matrix->indptr[i + 1]; p < end; p++) {
            double *row = out + indices[p] * side, value = weights[i] * data[p];
            for (int64_t q = p; q < end; q++) row[indices[q]] += value * data[q];
        }
    }
    return 0;
}

// For each row x of `matrix`, add x S x' to `out`. Only the upper triangle of S is read.
int64_t add_quadratic_forms(const DoubleSparse *matrix, int64_t n_rows, const double *symmetric,
                            int64_t side, double *out) {
    const int32_t *indices = matrix->indices;
    const double *data = matrix->data;
    for (int64_t i = 0; i < n_rows; i++) {
        for (int64_t p = matrix->indptr[i], end = matrix->indptr[i + 1]; p < end; p++) {
            const double *row = symmetric + indices[p] * side;
            double total = 0;
            for (int64_t q = p; q < end; q++) total += row[indices[q]] * data[q];
            out[i] += data[p] * (2 * total - row[indices[p]] * data[p]);
        }
    }
    return 0;
}

// Multiply each entry (i, j) of the upper triangle by scale[i] * scale[j], and copy it below.
int64_t mirror_upper(const double *scale, int64_t side, double *square) {
    const int64_t strip = 16;  // rows at a time, so that the writes below stay in the cache
    for (int64_t start = 0; start < side; start += strip) {
        for (int64_t j = start; j < side; j++) {
            for (int64_t i = start; i < start + strip && i <= j; i++) {
                square[i * side + j] *= scale[i] * scale[j];
                square[j * side + i] = square[i * side + j];
            }
        }
    }
    return 0;
}

// `features` is features x documents. Add to `out` the inner products of the first `n_left`
// documents with the `n_right` others.
int64_t add_cross_product(const DoubleSparse *features, int64_t n_features, int64_t n_left,
                          int64_t n_right, double *out) {
    const int32_t *documents = features->indices;
    const double *values = features->data;
    for (int64_t feature = 0; feature < n_features; feature++) {
        int64_t start = features->indptr[feature], end = features->indptr[feature + 1];
        int64_t middle = start;
        while (middle < end && documents[middle] < n_left) middle++;
        for (int64_t p = start; p < middle; p++) {
            double *row = out + documents[p] * n_right;
            for (int64_t q = middle; q < end; q++) row[documents[q] - n_left] += values[p] * values[q];
        }
    }
    return 0;
}

// Add features' (features @ weights) to `out`. A document's weights count only if it `is_used`.
WIDE int64_t add_feature_product(const DoubleSparse *features, int64_t n_features,
                                 const double *weights, const uint8_t *is_used, int64_t width,
                                 double *out) {
    double *restrict total = calloc(width + 1, sizeof *total);
    if (!total) return NO_MEMORY;
    for (int64_t feature = 0; feature < n_features; feature++) {
        int64_t start = features->indptr[feature], end = features->indptr[feature + 1];
        int has_weight = 0;
        for (int64_t p = start; p < end; p++) {
            if (!is_used[features->indices[p]]) continue;
            const double *row = weights + features->indices[p] * width, value = features->data[p];
            for (int64_t c = 0; c < width; c++) total[c] += value * row[c];
            has_weight = 1;
        }
        if (!has_weight) continue;
        for (int64_t p = start; p < end; p++) {
            double *restrict row = out + features->indices[p] * width, value = features->data[p];
            for (int64_t c = 0; c < width; c++) row[c] += value * total[c];
        }
        memset(total, 0, width * sizeof *total);
    }
    free(total);
    return 0;
}
