// What the C files share, and Python does not see.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

#define NO_MEMORY -1

// Also compiled for processors with wider vectors; the one that fits is chosen on loading.
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

// A table's rows are fetched in no order, so each is asked for some turns before it is needed.
#define AHEAD 20
#ifdef __GNUC__
#define FETCH(address) __builtin_prefetch(address)
#else
#define FETCH(address)
#endif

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
