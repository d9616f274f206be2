// Declarations that the C files share. Python does not see them.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

#define NO_MEMORY -1

// A WIDE function is compiled twice, with and without AVX2. The loader picks the version that the
// processor can run.
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

// The rows of a large table are read in an order that the processor cannot predict. So a loop
// prefetches each row with FETCH, AHEAD turns before it needs that row.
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
    int32_t *place_of_gram;  // 1 + each gram's position in `features`; 0 if it is absent
};

// open_document allocates the buffers, and returns 0 if memory ran out. read_document fills them
// with document i, and may be called any number of times. close_document frees them.
int open_document(struct Document *document, const Views *views);
void read_document(struct Document *document, const Views *views, int64_t i);
void close_document(struct Document *document);
