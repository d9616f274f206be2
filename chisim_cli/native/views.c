// Read a document's features in the four views of features/views.py, and compute sums over them.
#include "internal.h"

int open_document(struct Document *document, const Views *views) {
    int64_t n_features = views->starts[N_VIEWS];
    document->features = malloc((n_features + 1) * sizeof(int32_t));
    document->values = malloc((n_features + 1) * sizeof(float));
    document->place_of_gram = calloc(n_features - views->starts[SPELLING] + 1, sizeof(int32_t));
    if (document->features && document->values && document->place_of_gram) return 1;
    close_document(document);
    return 0;
}

void close_document(struct Document *document) {
    free(document->features);
    free(document->values);
    free(document->place_of_gram);
}

// The functions below append to the document's `n` features, and return their new number.

static int64_t add_known_words(struct Document *document, int64_t n, const Sparse *counts,
                               int64_t row, const int32_t *numbers, int32_t first_feature) {
    for (int64_t p = counts->indptr[row], end = counts->indptr[row + 1]; p < end; p++) {
        if (numbers[counts->indices[p]] < 0) continue;
        document->features[n] = first_feature + numbers[counts->indices[p]];
        document->values[n++] = counts->data[p];
    }
    return n;
}

static int64_t add_row(struct Document *document, int64_t n, const Sparse *counts, int64_t row,
                       int32_t first_feature) {
    int64_t start = counts->indptr[row], size = counts->indptr[row + 1] - start;
    int32_t *restrict features = document->features + n;
    for (int64_t j = 0; j < size; j++) features[j] = first_feature + counts->indices[start + j];
    memcpy(document->values + n, counts->data + start, size * sizeof(float));
    return n + size;
}

static int64_t add_grams(struct Document *document, int64_t n, const Sparse *counts, int64_t row,
                         const Sparse *grams, int32_t first_feature) {
    for (int64_t p = counts->indptr[row]; p < counts->indptr[row + 1]; p++) {
        int32_t word = counts->indices[p];
        for (int64_t q = grams->indptr[word], end = grams->indptr[word + 1]; q < end; q++) {
            int32_t *place = document->place_of_gram + grams->indices[q];
            if (!*place) {
                document->features[n] = first_feature + grams->indices[q];
                document->values[n] = 0;
                *place = ++n;
            }
            document->values[*place - 1] += counts->data[p] * grams->data[q];
        }
    }
    return n;
}

void read_document(struct Document *document, const Views *views, int64_t i) {
    const int64_t row = views->rows[i], *first = views->starts;
    int64_t n = document->starts[WORDS] = 0;
    n = add_known_words(document, n, views->words, row, views->numbers, first[WORDS]);
    document->starts[LEAD] = n;
    n = add_known_words(document, n, views->lead, row, views->numbers, first[LEAD]);
    document->starts[PAIRS] = n;
    n = add_row(document, n, views->pairs, row, first[PAIRS]);
    document->starts[SPELLING] = n;
    if (views->spelled) {
        n = add_row(document, n, views->spelled, row, first[SPELLING]);
    } else {
        n = add_grams(document, n, views->words, row, views->grams, first[SPELLING]);
        n = add_grams(document, n, views->lead, row, views->grams, first[SPELLING]);
        for (int64_t j = document->starts[SPELLING]; j < n; j++) {
            document->place_of_gram[document->features[j] - first[SPELLING]] = 0;
        }
    }
    document->starts[N_VIEWS] = n;
}

// Write the spelling view as a sparse matrix of documents x grams. Return its number of entries.
int64_t spell_documents(const Views *views, int64_t *indptr, int32_t *indices, float *data) {
    struct Document document;
    if (!open_document(&document, views)) return NO_MEMORY;
    int64_t n = indptr[0] = 0;
    for (int64_t i = 0; i < views->n_documents; i++) {
        read_document(&document, views, i);
        for (int64_t j = document.starts[SPELLING]; j < document.starts[N_VIEWS]; j++) {
            indices[n] = document.features[j] - views->starts[SPELLING];
            data[n++] = document.values[j];
        }
        indptr[i + 1] = n;
    }
    close_document(&document);
    return n;
}

// Write the squared length of each weighted view to `lengths`, which is documents x views.
int64_t squared_lengths(const Views *views, const float *squared_weights, float *lengths) {
    struct Document document;
    if (!open_document(&document, views)) return NO_MEMORY;
    for (int64_t i = 0; i < views->n_documents; i++) {
        read_document(&document, views, i);
        for (int view = 0; view < N_VIEWS; view++) {
            double sum = 0;
            for (int64_t j = document.starts[view]; j < document.starts[view + 1]; j++) {
                sum += document.values[j] * document.values[j] * squared_weights[document.features[j]];
            }
            lengths[i * N_VIEWS + view] = sum;
        }
    }
    close_document(&document);
    return 0;
}

// Add to `frequency` the number of documents that have each feature.
int64_t count_documents(const Views *views, int32_t *frequency) {
    struct Document document;
    if (!open_document(&document, views)) return NO_MEMORY;
    for (int64_t i = 0; i < views->n_documents; i++) {
        read_document(&document, views, i);
        for (int64_t j = 0; j < document.starts[N_VIEWS]; j++) frequency[document.features[j]]++;
    }
    close_document(&document);
    return 0;
}

// For each feature and class, divide the feature's smoothed rate inside the class by its rate
// outside. Keep each feature's highest ratio in `largest`. Features of frequency 0 are skipped.
// `members` is classes x documents. For each view, `totals` has the sum of `frequency` after
// smoothing. Inside a class, `inside_smoothing` is added to each count of the view instead, and
// `smoothed` has the amount that this adds in all.
int64_t largest_ratios(const Views *views, const Sparse *members, int64_t n_classes,
                       const int32_t *frequency, const double *totals, const double *smoothed,
                       double smoothing, const double *inside_smoothing, float *largest) {
    struct Document document;
    if (!open_document(&document, views)) return NO_MEMORY;
    int32_t *inside = calloc(views->starts[N_VIEWS] + 1, sizeof *inside);
    int32_t *used = malloc((views->starts[N_VIEWS] + 1) * sizeof *used);
    for (int64_t c = 0; inside && used && c < n_classes; c++) {
        int64_t n_used = 0, sums[N_VIEWS] = {0};
        for (int64_t p = members->indptr[c]; p < members->indptr[c + 1]; p++) {
            read_document(&document, views, members->indices[p]);
            for (int view = 0; view < N_VIEWS; view++) {
                for (int64_t j = document.starts[view]; j < document.starts[view + 1]; j++) {
                    int32_t feature = document.features[j];
                    if (!frequency[feature]) continue;
                    if (!inside[feature]++) used[n_used++] = feature;
                    sums[view]++;
                }
            }
        }
        for (int64_t j = 0; j < n_used; j++) {
            int32_t feature = used[j];
            int view = WORDS;
            while (feature >= views->starts[view + 1]) view++;
            double odds = (inside[feature] + inside_smoothing[view])
                          / (frequency[feature] - inside[feature] + smoothing);
            double ratio = odds * (totals[view] - sums[view]) / (sums[view] + smoothed[view]);
            if (ratio > largest[feature]) largest[feature] = ratio;
            inside[feature] = 0;
        }
    }
    int64_t result = inside && used ? 0 : NO_MEMORY;
    free(inside);
    free(used);
    close_document(&document);
    return result;
}
