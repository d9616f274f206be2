// Compute a trained model's margins, and how much each word contributes to them.
// `coefficients` is features x classes, with sorted indices. `scales` is documents x views.
#include "internal.h"

// Rows of `coefficients` with their zeros filled in, so that one instruction adds several classes.
// A row is filled in when it is first met, if enough of it is not zero and there is room.
struct DenseRows {
    int32_t *place;  // 1 + the position of each feature's row in `values`; 0 if it has none
    float *values;
    int64_t width, n_rows, most_rows;
};

#define DENSE_VALUES (1 << 22)  // bounds the memory of the dense rows

// Return the feature's dense row, or NULL if it is to be read from the sparse matrix.
static inline const float *dense_row(struct DenseRows *dense, const Sparse *coefficients,
                                     int32_t feature) {
    if (dense->place[feature]) return dense->values + (dense->place[feature] - 1) * dense->width;
    int64_t start = coefficients->indptr[feature], end = coefficients->indptr[feature + 1];
    if (6 * (end - start) < dense->width || dense->n_rows == dense->most_rows) return NULL;
    float *row = dense->values + dense->n_rows * dense->width;
    for (int64_t p = start; p < end; p++) row[coefficients->indices[p]] += coefficients->data[p];
    dense->place[feature] = ++dense->n_rows;
    return row;
}

// Prefetch the coefficients of a document's features: first the rows' positions, then the rows.
static inline void fetch_rows(const struct Document *document, const struct DenseRows *dense,
                              const Sparse *coefficients) {
    const int32_t *features = document->features;
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        FETCH(dense->place + features[j]);
        FETCH(coefficients->indptr + features[j]);
    }
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        int64_t place = dense->place[features[j]], start = coefficients->indptr[features[j]];
        FETCH(place ? dense->values + (place - 1) * dense->width : coefficients->data + start);
        FETCH(place ? (void *)(dense->values + place * dense->width - 1) : coefficients->indices + start);
    }
}

// Add the sparse views' part of the margins to `margins`, which is documents x classes.
WIDE int64_t add_margins(const Views *views, const float *scales, const Sparse *coefficients,
                         int64_t n_classes, float *margins) {
    struct Document document;
    if (!open_document(&document, views)) return NO_MEMORY;
    struct DenseRows dense = {
        .place = calloc(views->starts[N_VIEWS] + 1, sizeof(int32_t)),
        .values = calloc(DENSE_VALUES, sizeof(float)),
        .width = n_classes,
        .most_rows = DENSE_VALUES / n_classes,
    };
    int has_memory = dense.place && dense.values;
    for (int64_t i = 0; has_memory && i < views->n_documents; i++) {
        float *restrict sums = margins + i * n_classes;
        read_document(&document, views, i);
        fetch_rows(&document, &dense, coefficients);
        for (int view = 0; view < N_VIEWS; view++) {
            for (int64_t j = document.starts[view]; j < document.starts[view + 1]; j++) {
                float value = scales[i * N_VIEWS + view] * document.values[j];
                const float *restrict whole = dense_row(&dense, coefficients, document.features[j]);
                if (whole) {
                    for (int64_t c = 0; c < n_classes; c++) sums[c] += value * whole[c];
                    continue;
                }
                const int64_t *row = coefficients->indptr + document.features[j];
                for (int64_t p = row[0], end = row[1]; p < end; p++) {
                    sums[coefficients->indices[p]] += value * coefficients->data[p];
                }
            }
        }
    }
    free(dense.place);
    free(dense.values);
    close_document(&document);
    return has_memory ? 0 : NO_MEMORY;
}

// Return the coefficient of a feature for a class, by binary search. A missing one is 0.
static float coefficient(const Sparse *coefficients, int64_t feature, int32_t class) {
    int64_t low = coefficients->indptr[feature], size = coefficients->indptr[feature + 1] - low;
    for (; size > 1; size -= size / 2) {
        low += coefficients->indices[low + size / 2] <= class ? size / 2 : 0;
    }
    return size && coefficients->indices[low] == class ? coefficients->data[low] : 0;
}

#define MEMOS 16  // the number of classes for which a word's spelling is remembered at a time

// For each entry of `views->words`, write what its word adds to the margin of its document's class.
// A word gets its own coefficients, those of its grams, and half of those of its pairs.
// `pairs` has the vocabulary's pair keys, and `spelling_of` the inverse of `views->numbers`.
int64_t word_contributions(const Views *views, const float *scales, const Sparse *coefficients,
                           const int32_t *classes, const int64_t *pairs, const int32_t *spelling_of,
                           int64_t n_spellings, float *contributions) {
    const Sparse *words = views->words, *lead = views->lead, *grams = views->grams;
    const int64_t *first = views->starts;
    struct Word { float total, by_spelling; } *found = malloc((n_spellings + 1) * sizeof *found);
    // The sum over a word's grams is remembered, because the same word and class often recur.
    struct Memo { int32_t class_plus_one; float spelled; } *memos = calloc((n_spellings + 1) * MEMOS, sizeof *memos);
    if (!found || !memos) {
        free(found);
        free(memos);
        return NO_MEMORY;
    }
    for (int64_t i = 0; i < views->n_documents; i++, scales += N_VIEWS) {
        int64_t row = views->rows[i];
        for (int64_t p = words->indptr[row]; p < words->indptr[row + 1]; p++) {
            int32_t word = words->indices[p], number = views->numbers[word];
            struct Memo *memo = memos + (int64_t)word * MEMOS + classes[i] % MEMOS;
            if (memo->class_plus_one != classes[i] + 1) {
                *memo = (struct Memo){classes[i] + 1, 0};
                for (int64_t q = grams->indptr[word]; q < grams->indptr[word + 1]; q++) {
                    memo->spelled += grams->data[q] * coefficient(coefficients, first[SPELLING] + grams->indices[q], classes[i]);
                }
            }
            float itself = number < 0 ? 0 : coefficient(coefficients, first[WORDS] + number, classes[i]);
            found[word].by_spelling = scales[SPELLING] * memo->spelled;
            found[word].total = words->data[p] * (scales[WORDS] * itself + found[word].by_spelling);
        }
        for (int64_t p = lead->indptr[row]; p < lead->indptr[row + 1]; p++) {
            int32_t word = lead->indices[p], number = views->numbers[word];
            float itself = number < 0 ? 0 : coefficient(coefficients, first[LEAD] + number, classes[i]);
            found[word].total += lead->data[p] * (scales[LEAD] * itself + found[word].by_spelling);
        }
        for (int64_t p = views->pairs->indptr[row]; p < views->pairs->indptr[row + 1]; p++) {
            int32_t pair = views->pairs->indices[p], second = pairs[pair], before = pairs[pair] >> 32;
            float half = views->pairs->data[p] * scales[PAIRS] / 2;
            half *= coefficient(coefficients, first[PAIRS] + pair, classes[i]);
            found[spelling_of[second]].total += half;
            // A text's first word is paired with the start of the text, and gets both halves.
            found[spelling_of[before == INT32_MAX ? second : before]].total += half;
        }
        for (int64_t p = words->indptr[row]; p < words->indptr[row + 1]; p++) {
            contributions[p] = found[words->indices[p]].total;
        }
    }
    free(found);
    free(memos);
    return 0;
}

static int is_before(const Sparse *matrix, int64_t p, int64_t q) {
    if (matrix->data[p] != matrix->data[q]) return matrix->data[p] > matrix->data[q];
    return matrix->indices[p] < matrix->indices[q];
}

// Write the positions of each row's largest positive entries to `top`, the largest first.
// `top` is rows x count, and the caller must have filled it with -1.
int64_t top_entries(const Sparse *matrix, int64_t n_rows, int64_t count, int64_t *top) {
    for (int64_t row = 0; row < n_rows; row++, top += count) {
        for (int64_t p = matrix->indptr[row]; p < matrix->indptr[row + 1]; p++) {
            if (!(matrix->data[p] > 0)) continue;
            int64_t place = count;
            for (; place > 0 && (top[place - 1] < 0 || is_before(matrix, p, top[place - 1])); place--) {
                if (place < count) top[place] = top[place - 1];
            }
            if (place < count) top[place] = p;
        }
    }
    return 0;
}
