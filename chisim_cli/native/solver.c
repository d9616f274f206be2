// Linear SVMs with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).
// models/classifier/solver.py describes the problem.
#include <math.h>

#include "kernels.h"

// Up to so many classes go side by side, since fetching a feature's coefficients takes the time.
#define MOST_WIDTH 24
#define MOST_PASSES 200
#define NEAR 0.2  // to the margin

// Four classes' values. The compiler does their arithmetic in one instruction.
typedef float Four __attribute__((vector_size(16), aligned(4)));
struct Row { Four part[MOST_WIDTH / 4]; };

// Compiled once for each number of `parts` in a row, so that the loops over them unroll.
#define UNROLLED static inline __attribute__((always_inline))

UNROLLED void add_times(Four *restrict target, float factor, const Four *source, int parts) {
    for (int k = 0; k < parts; k++) target[k] += factor * source[k];
}

// The class Problem of models/classifier/solver.py.
typedef struct {
    const Views *views;
    const float *squared_weights;
    const float *scales;
    const float *dense;
    int64_t n_dense;
    const float *squared_lengths;
} Problem;

static void read_scaled(struct Document *document, const Problem *problem, int64_t i) {
    read_document(document, problem->views, i);
    for (int view = 0; view < N_VIEWS; view++) {
        float scale = problem->scales[i * N_VIEWS + view];
        for (int64_t j = document->starts[view], end = document->starts[view + 1]; j < end; j++) {
            document->values[j] *= scale;
        }
    }
}

UNROLLED struct Row margins_of(const struct Document *document, const Problem *problem, int64_t i,
                               const Four *coefficients, int parts) {
    const Four *of_dense = coefficients + problem->views->starts[N_VIEWS] * parts;
    struct Row sum = {0};
    for (int64_t j = 0; j < problem->n_dense; j++) {
        add_times(sum.part, problem->dense[i * problem->n_dense + j], of_dense + j * parts, parts);
    }
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        int64_t feature = document->features[j];
        add_times(sum.part, document->values[j], coefficients + feature * parts, parts);
    }
    return sum;
}

UNROLLED void take_steps(const struct Document *document, const Problem *problem, int64_t i,
                         struct Row steps, Four *coefficients, int parts) {
    Four *of_dense = coefficients + problem->views->starts[N_VIEWS] * parts;
    for (int64_t j = 0; j < problem->n_dense; j++) {
        add_times(of_dense + j * parts, problem->dense[i * problem->n_dense + j], steps.part, parts);
    }
    for (int64_t j = 0; j < document->starts[N_VIEWS]; j++) {
        int64_t feature = document->features[j];
        float value = document->values[j] * problem->squared_weights[feature];
        add_times(coefficients + feature * parts, value, steps.part, parts);
    }
}

// A document far from every margin rests until the others have converged.
UNROLLED int64_t descend_in(const Problem *problem, const uint8_t *is_member, const float *ridge,
                            int64_t n_classes, const int32_t *orders, int64_t n_orders, double tol,
                            float *alpha, uint8_t *is_resting, Four *coefficients, int parts) {
    struct Document document;
    if (!open_document(&document, problem->views)) return NO_MEMORY;
    int64_t n_documents = problem->views->n_documents;
    int visits_all = 1;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        double excess[MOST_WIDTH] = {0};  // of the squared gradients over tol squared
        int has_skipped = 0;
        for (int64_t turn = 0; turn < n_documents; turn++) {
            int64_t i = orders[pass % n_orders * n_documents + turn];
            if (is_resting[i] && !visits_all) {
                has_skipped = 1;
                continue;
            }
            read_scaled(&document, problem, i);
            struct Row margins = margins_of(&document, problem, i, coefficients, parts);
            struct Row steps = {0};
            int has_changed = 0;
            is_resting[i] = 1;
            for (int c = 0; c < n_classes; c++) {
                int64_t at = i * n_classes + c;
                double target = is_member[at] ? 1 : -1;
                double gradient = target * margins.part[c / 4][c % 4] - 1 + ridge[at] * alpha[at];
                double change = -gradient / (problem->squared_lengths[i] + ridge[at]);
                if (change < -alpha[at]) change = -alpha[at];
                if (change != 0 || gradient < NEAR) is_resting[i] = 0;
                if (change == 0) continue;
                has_changed = 1;
                excess[c] += gradient * gradient - tol * tol;
                alpha[at] += change;
                steps.part[c / 4][c % 4] = change * target;
            }
            if (has_changed) take_steps(&document, problem, i, steps, coefficients, parts);
        }
        int has_converged = 1;
        for (int c = 0; c < n_classes; c++) has_converged &= excess[c] <= 0;
        if (has_converged && !has_skipped) break;
        visits_all = has_converged;
    }
    close_document(&document);
    return 0;
}

// `is_member`, `ridge` and `alpha` are documents x classes, and `orders` has permutations of the
// documents. `table` gets the coefficients: a row for each feature, and then for each dense column.
// Its `width` is 8, 16, 20 or 24.
KERNEL descend(const Problem *problem, const uint8_t *is_member, const float *ridge,
               int64_t n_classes, const int32_t *orders, int64_t n_orders, double tol,
               float *alpha, uint8_t *is_resting, float *table, int64_t width) {
#define DESCEND(parts) descend_in(problem, is_member, ridge, n_classes, orders, n_orders, tol, \
                                  alpha, is_resting, (Four *)table, parts)
    if (width == 8) return DESCEND(2);
    if (width == 16) return DESCEND(4);
    if (width == 20) return DESCEND(5);
    return DESCEND(6);
}

// List the coefficients of those features that exceed their feature's `least`. Returns how many.
KERNEL large_coefficients(const float *table, int64_t width, const int32_t *candidates,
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
