// The functions that Python may call. cffi parses this file, so it must have no preprocessor lines.
// A function takes its inputs and then its outputs. It returns a count, or -1 if memory ran out.

// SciPy's csr_array. Row i has the entries from indptr[i] up to indptr[i + 1].
typedef struct {
    const int64_t *indptr;
    const int32_t *indices;
    const float *data;
} Sparse;

// The class Views of features/views.py.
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

// A csr_array in double precision, which the papers' methods use.
typedef struct {
    const int32_t *indptr;
    const int32_t *indices;
    const double *data;
} DoubleSparse;

// The class Problem of classifier/svms.py.
typedef struct {
    const Views *views;
    const float *squared_weights;
    const float *scales;
    const float *dense;
    int64_t n_dense;
    const float *squared_lengths;
} Problem;

// The class WordIndex of papers/kernels/word_sequence_kernel.py.
typedef struct {
    const int32_t *ids;
    const int64_t *offsets;
    const int32_t *owner;
    const int64_t *positions;
    const int64_t *starts;
    int64_t n_words;
} WordIndex;

// words.c
int64_t number_words(const uint8_t *text, const int64_t *text_ends, int64_t n_texts, int32_t *ids,
                     int64_t *offsets, uint8_t *spellings);
int64_t count_columns(const int32_t *columns, const int64_t *starts, const int64_t *ends,
                      int64_t n_rows, int64_t width, int64_t *indptr, int32_t *indices,
                      float *data);
int64_t find_pairs(const int64_t *offsets, int64_t n_texts, const int64_t *pairs,
                   const int64_t *first_pair, int64_t n_words, int32_t *numbers);
int64_t least_hashes(const int32_t *ids, const int64_t *starts, const int64_t *ends,
                     int64_t n_texts, const uint32_t *multipliers, int64_t n_hashes,
                     uint32_t *hashes);
int64_t compare_shingles(const int32_t *ids, const int64_t *starts, const int64_t *lengths,
                         int64_t n_pairs, int64_t most_words, int32_t *both, int32_t *either);

// views.c
int64_t spell_documents(const Views *views, int64_t *indptr, int32_t *indices, float *data);
int64_t squared_lengths(const Views *views, const float *squared_weights, float *lengths);
int64_t count_documents(const Views *views, int32_t *frequency);
int64_t largest_ratios(const Views *views, const Sparse *members, int64_t n_classes,
                       const int32_t *frequency, const double *totals, const double *smoothed,
                       double smoothing, const double *inside_smoothing, float *largest);

// solver.c
int64_t descend(const Problem *problem, const uint8_t *is_member, const float *ridge,
                int64_t n_classes, const int32_t *orders, int64_t n_orders, double tol,
                int64_t width, float *alpha, uint8_t *is_resting, float *table);
int64_t large_coefficients(const float *table, int64_t width, const int32_t *candidates,
                           int64_t n_candidates, const float *least, int32_t *features,
                           uint8_t *classes, float *values);

// answers.c
int64_t add_margins(const Views *views, const float *scales, const Sparse *coefficients,
                    int64_t n_classes, float *margins);
int64_t word_contributions(const Views *views, const float *scales, const Sparse *coefficients,
                           const int32_t *classes, const int64_t *pairs, const int32_t *spelling_of,
                           int64_t n_spellings, float *contributions);
int64_t top_entries(const Sparse *matrix, int64_t n_rows, int64_t count, int64_t *top);

// products.c
int64_t add_product(const Sparse *matrix, int64_t first, int64_t last, const float *other,
                    int64_t width, float *out);

// matrices.c
int64_t add_double_product(const DoubleSparse *matrix, int64_t first, int64_t last,
                           const double *other, int64_t width, double *out);
int64_t add_upper_gram(const DoubleSparse *matrix, int64_t n_rows, const double *weights,
                       int64_t side, double *out);
int64_t add_quadratic_forms(const DoubleSparse *matrix, int64_t n_rows, const double *symmetric,
                            int64_t side, double *out);
int64_t mirror_upper(const double *scale, int64_t side, double *square);
int64_t add_cross_product(const DoubleSparse *features, int64_t n_features, int64_t n_left,
                          int64_t n_right, double *out);
int64_t add_feature_product(const DoubleSparse *features, int64_t n_features, const double *weights,
                            const uint8_t *is_used, int64_t width, double *out);

// sequences.c
int64_t pair_features(const WordIndex *index, double decay, int64_t budget, int64_t *first,
                      int32_t *indptr, int32_t *documents, double *values);
int64_t subsequence_kernels(const int32_t *ids, const int64_t *offsets, const int64_t *left,
                            const int64_t *right, int64_t n_pairs, int64_t shortest,
                            int64_t longest, double decay, double *out);
