// The word sequence kernel. Document i is ids[offsets[i]] up to ids[offsets[i + 1]].
#include "internal.h"

// Below this a weight's square underflows, and carrying it on would mean slow subnormal numbers.
#define NEGLIGIBLE 1e-160

// The pairs that begin with one word: an entry for each second word and document.
struct Entry { int32_t second, document; double value; };
struct Pairs {
    struct Entry *entries;  // in the documents' order
    int32_t *seconds;       // the distinct second words
    int64_t n_entries, n_seconds;
    int32_t *size;          // for each second word, its number of entries
    int64_t *last_entry;    // for each second word, 1 + the position of its latest entry
};

// Fill `pairs` with the pairs that begin with the word `first`, in all documents.
static void find_pairs_of(int32_t first, const WordIndex *index, double decay, struct Pairs *pairs) {
    int64_t n = 0, document_start = 0, previous_document = -1;
    double weight = 0;
    pairs->n_seconds = 0;
    for (int64_t p = index->starts[first]; p < index->starts[first + 1]; p++) {
        int32_t document = index->owner[index->positions[p]];
        if (document != previous_document) {
            previous_document = document;
            document_start = n;
            weight = 0;
        }
        weight += decay;
        for (int64_t j = index->positions[p] + 1, end = index->offsets[document + 1]; j < end; j++) {
            int32_t second = index->ids[j];
            weight *= decay;
            if (pairs->last_entry[second] > document_start) {
                pairs->entries[pairs->last_entry[second] - 1].value += weight;
            } else {
                if (!pairs->size[second]++) pairs->seconds[pairs->n_seconds++] = second;
                pairs->entries[n] = (struct Entry){second, document, weight};
                pairs->last_entry[second] = ++n;
            }
            if (second == first || weight < NEGLIGIBLE) break;  // go on from its next occurrence
        }
    }
    pairs->n_entries = n;
}

// Append one row for each second word to a sparse matrix, by a counting sort of the entries.
// `indptr` points to the first of the new rows.
static void append_rows(struct Pairs *pairs, int32_t *indptr, int32_t *documents, double *values) {
    int32_t *next_slot = pairs->size;
    for (int64_t row = 0; row < pairs->n_seconds; row++) {
        indptr[row + 1] = indptr[row] + pairs->size[pairs->seconds[row]];
        next_slot[pairs->seconds[row]] = indptr[row];
    }
    for (int64_t n = 0; n < pairs->n_entries; n++) {
        int32_t slot = next_slot[pairs->entries[n].second]++;
        documents[slot] = pairs->entries[n].document;
        values[slot] = pairs->entries[n].value;
    }
    for (int64_t row = 0; row < pairs->n_seconds; row++) {
        pairs->size[pairs->seconds[row]] = 0;
        pairs->last_entry[pairs->seconds[row]] = 0;
    }
}

// Write a part of the sparse matrix of word pairs x documents, and return its number of rows.
// The part starts with the pairs that begin with word `*first`, and takes further words until it
// has `budget` entries. `*first` is then the word with which the next part starts.
int64_t pair_features(const WordIndex *index, double decay, int64_t budget, int64_t *first,
                      int32_t *indptr, int32_t *documents, double *values) {
    int64_t n_words = index->n_words, n_rows = 0;
    struct Pairs pairs = {
        .entries = malloc((index->starts[n_words] + 1) * sizeof(struct Entry)),
        .seconds = malloc((n_words + 1) * sizeof(int32_t)),
        .size = calloc(n_words + 1, sizeof(int32_t)),
        .last_entry = calloc(n_words + 1, sizeof(int64_t)),
    };
    int has_memory = pairs.entries && pairs.seconds && pairs.size && pairs.last_entry;
    indptr[0] = 0;
    for (; has_memory && *first < n_words && indptr[n_rows] < budget; ++*first) {
        find_pairs_of(*first, index, decay, &pairs);
        append_rows(&pairs, indptr + n_rows, documents, values);
        n_rows += pairs.n_seconds;
    }
    free(pairs.entries);
    free(pairs.seconds);
    free(pairs.size);
    free(pairs.last_entry);
    return has_memory ? n_rows : NO_MEMORY;
}

// Return the kernel of the sequences s and t, by the dynamic programme of Lodhi et al. (2002).
// Row n of `partial` holds K'_n between the words of s read so far and each prefix of t, so only
// one row of each of their tables is kept. On entry, row 0 must be all ones and the rest zero.
static double kernel_value(const int32_t *s, int64_t s_length, const int32_t *t, int64_t t_length,
                           int64_t shortest, int64_t longest, double decay, double *partial) {
    double total = 0, squared = decay * decay;
    for (int64_t i = 0; i < s_length; i++) {
        int32_t word = s[i];
        for (int64_t n = longest; n > 0; n--) {
            double *row = partial + n * (t_length + 1), matched = 0, running = 0;
            const double *shorter = row - (t_length + 1);
            if (n == longest) {
#pragma GCC unroll 4
                for (int64_t q = 0; q < t_length; q++) {
                    if (t[q] == word) matched += shorter[q];
                }
            } else {
#pragma GCC unroll 4
                for (int64_t q = 0; q < t_length; q++) {
                    running *= decay;
                    if (t[q] == word) {
                        matched += shorter[q];
                        running += squared * shorter[q];
                    }
                    double value = decay * row[q + 1] + running;
                    row[q + 1] = value > NEGLIGIBLE ? value : 0;
                }
            }
            if (n >= shortest) total += squared * matched;
        }
    }
    return total;
}

// Write K_shortest + ... + K_longest for each pair of documents left[p] and right[p].
int64_t subsequence_kernels(const int32_t *ids, const int64_t *offsets, const int64_t *left,
                            const int64_t *right, int64_t n_pairs, int64_t shortest,
                            int64_t longest, double decay, double *out) {
    for (int64_t p = 0; p < n_pairs; p++) {
        int64_t s_length = offsets[left[p] + 1] - offsets[left[p]];
        int64_t t_length = offsets[right[p] + 1] - offsets[right[p]];
        int64_t possible = s_length < t_length ? s_length : t_length;
        if (possible > longest) possible = longest;
        out[p] = 0;
        if (possible < shortest) continue;
        double *partial = calloc(possible * (t_length + 1), sizeof *partial);
        if (!partial) return NO_MEMORY;
        for (int64_t q = 0; q <= t_length; q++) partial[q] = 1;
        out[p] = kernel_value(ids + offsets[left[p]], s_length, ids + offsets[right[p]], t_length,
                              shortest, possible, decay, partial);
        free(partial);
    }
    return 0;
}
