// What the kernels share. kernels.py reads the prototypes and structures in these files.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// A function that Python may call. It returns a count, or NO_MEMORY.
#define KERNEL int64_t
#define NO_MEMORY -1

// SciPy's csr_array. Row i has the entries from indptr[i] up to indptr[i + 1].
typedef struct {
    const int64_t *indptr;
    const int32_t *indices;
    const float *data;
} Sparse;

// The class Views of models/reading/views.py.
typedef struct {
    int64_t n_documents;
    const int64_t *rows;
    const Sparse *words;
    const Sparse *lead;
    const Sparse *pairs;
    const Sparse *spelled;
    const Sparse *grams;
    const int32_t *numbers;
    const int64_t *starts;
} Views;

enum { WORDS, LEAD, PAIRS, SPELLING, N_VIEWS };

// One document's features and their values. View v has those from starts[v] up to starts[v + 1].
struct Document {
    int32_t *features;
    float *values;
    int64_t starts[N_VIEWS + 1];
    int32_t *place_of_gram;  // in `features`, plus one; all 0 between documents
};

int open_document(struct Document *document, const Views *views);
void read_document(struct Document *document, const Views *views, int64_t i);
void close_document(struct Document *document);
