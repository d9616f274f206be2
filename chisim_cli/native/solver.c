// Linear SVMs with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).
// classifier/svms.py describes the problem.
#include <math.h>

#include "internal.h"

// Up to this many classes are trained together. Most of the time goes into fetching a feature's
// coefficients from memory, and one fetch then serves all of those classes.
#define MOST_WIDTH 24
#define MOST_PASSES 200  // over the documents; bounds the time if the solver does not converge
#define NEAR 0.2  // a document this close to a class's margin is visited in every pass

// `Lanes` has the values of a few classes, and the compiler does their arithmetic in one instruction.
// An UNROLLED function is compiled once for each `width` of a row, so that its loops unroll.
#ifdef __GNUC__
#define LANES 4
typedef float Lanes __attribute__((vector_size(4 * LANES), aligned(4)));
typedef float TwoLanes __attribute__((vector_size(8 * LANES), aligned(4)));
#define UNROLLED static inline __attribute__((always_inline))
#else
#define LANES 1
typedef float Lanes;
#define UNROLLED static inline
#endif

struct Row { float of_class[MOST_WIDTH]; };

UNROLLED void add_times(float *restrict target, float factor, const float *source, int width) {
    int k = 0;
#ifdef __GNUC__
    for (; k + 2 * LANES <= width; k += 2 * LANES) {
        *(TwoLanes *)(target + k) += factor * *(TwoLanes *)(source + k);
    }
#endif
    for (; k < width; k += LANES) *(Lanes *)(target + k) += factor * *(Lanes *)(source + k);
}

UNROLLED void read_scaled(struct Document *document, const Problem *problem, int64_t i) {
    read_document(document, problem->views, i);
    for (int view = 0; view < N_VIEWS; view++) {
        float scale = problem->scales[i * N_VIEWS + view];
        for (int64_t j = document->starts[view], end = document->starts[view + 1]; j < end; j++) {
            document->values[j] *= scale;
        }
    }
}

UNROLLED struct Row margins_of(const struct Document *document, const Problem *problem, int64_t i,
                               const float *coefficients, int width) {
    const float *of_dense = coefficients + problem->views->starts[N_VIEWS] * width;
    const float *dense = problem->dense + i * problem->n_dense;
    // An addition must wait for the one before it in the same sum, so three sums run side by side.
    struct Row sum = {0}, second = {0}, third = {0};
    int64_t column = 0;
    for (; column + 3 <= problem->n_dense; column += 3) {
        add_times(sum.of_class, dense[column], of_dense + column * width, width);
        add_times(second.of_class, dense[column + 1], of_dense + (column + 1) * width, width);
        add_times(third.of_class, dense[column + 2], of_dense + (column + 2) * width, width);
    }
    for (; column < problem->n_dense; column++) {
        add_times(sum.of_class, dense[column], of_dense + column * width, width);
    }
    add_times(sum.of_class, 1, second.of_class, width);
    add_times(sum.of_class, 1, third.of_class, width);
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        int64_t feature = document->features[j];
        if (j + AHEAD < document->starts[N_VIEWS]) {
            int64_t later = document->features[j + AHEAD];
            FETCH(coefficients + later * width);
            FETCH(coefficients + later * width + width - 1);
            FETCH(problem->squared_weights + later);
        }
        add_times(sum.of_class, document->values[j], coefficients + feature * width, width);
    }
    return sum;
}

UNROLLED void take_steps(const struct Document *document, const Problem *problem, int64_t i,
                         struct Row steps, float *coefficients, int width) {
    float *of_dense = coefficients + problem->views->starts[N_VIEWS] * width;
    for (int64_t j = 0; j < problem->n_dense; j++) {
        add_times(of_dense + j * width, problem->dense[i * problem->n_dense + j], steps.of_class, width);
    }
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        int64_t feature = document->features[j];
        float value = document->values[j] * problem->squared_weights[feature];
        add_times(coefficients + feature * width, value, steps.of_class, width);
    }
}

// A document that is far beyond every class's margin "rests": it is skipped until the others have
// converged. A last pass then checks all documents. LIBLINEAR calls this shrinking.
UNROLLED int64_t descend_in(const Problem *problem, const uint8_t *is_member, const float *ridge,
                            int64_t n_classes, const int32_t *orders, int64_t n_orders, double tol,
                            float *alpha, uint8_t *is_resting, float *coefficients, int width) {
    struct Document document;
    if (!open_document(&document, problem->views)) return NO_MEMORY;
    int64_t n_documents = problem->views->n_documents;
    int visits_all = 1;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        double excess[MOST_WIDTH] = {0};  // for each class, the sum of gradient^2 - tol^2
        int has_skipped = 0;
        for (int64_t turn = 0; turn < n_documents; turn++) {
            int64_t i = orders[pass % n_orders * n_documents + turn];
            if (is_resting[i] && !visits_all) {
                has_skipped = 1;
                continue;
            }
            read_scaled(&document, problem, i);
            struct Row margins = margins_of(&document, problem, i, coefficients, width);
            struct Row steps = {0};
            int has_changed = 0;
            is_resting[i] = 1;
            for (int c = 0; c < n_classes; c++) {
                int64_t at = i * n_classes + c;
                double target = is_member[at] ? 1 : -1;
                double gradient = target * margins.of_class[c] - 1 + ridge[at] * alpha[at];
                double change = -gradient / (problem->squared_lengths[i] + ridge[at]);
                if (change < -alpha[at]) change = -alpha[at];
                if (change != 0 || gradient < NEAR) is_resting[i] = 0;
                if (change == 0) continue;
                has_changed = 1;
                excess[c] += gradient * gradient - tol * tol;
                alpha[at] += change;
                steps.of_class[c] = change * target;
            }
            if (has_changed) take_steps(&document, problem, i, steps, coefficients, width);
        }
        int has_converged = 1;
        for (int c = 0; c < n_classes; c++) has_converged &= excess[c] <= 0;
        if (has_converged && !has_skipped) break;
        visits_all = has_converged;
    }
    close_document(&document);
    return 0;
}

// Train one SVM for each class. `is_member`, `ridge` and `alpha` are documents x classes. `orders`
// holds permutations of the documents, which the passes use in turn. The coefficients are written
// to `table`, which has a row for each feature and then one for each dense column. Its `width` must
// be 8, 16, 20 or 24.
WIDE int64_t descend(const Problem *problem, const uint8_t *is_member, const float *ridge,
                int64_t n_classes, const int32_t *orders, int64_t n_orders, double tol,
                int64_t width, float *alpha, uint8_t *is_resting, float *table) {
#define DESCEND(width) descend_in(problem, is_member, ridge, n_classes, orders, n_orders, tol, \
                                  alpha, is_resting, table, width)
    if (width == 8) return DESCEND(8);
    if (width == 16) return DESCEND(16);
    if (width == 20) return DESCEND(20);
    return DESCEND(24);
}

// List those coefficients of the `candidates` whose size exceeds their feature's `least`.
// Return their number.
int64_t large_coefficients(const float *table, int64_t width, const int32_t *candidates,
                           int64_t n_candidates, const float *least, int32_t *features,
                           uint8_t *classes, float *values) {
    int64_t n = 0;
    for (int64_t j = 0; j < n_candidates; j++) {
        int64_t feature = candidates[j];
        for (int c = 0; c < width; c++) {
            if (fabsf(table[feature * width + c]) <= least[feature]) continue;
            features[n] = feature;
            classes[n] = c;
            values[n++] = table[feature * width + c];
        }
    }
    return n;
}
