// Split texts into numbered words, count words and word pairs, and hash them to find near-copies.
#include "internal.h"

static int is_in_word(uint8_t c) {
    return c >= 128 || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static int is_mark(uint8_t c) { return c == '!' || c == '?' || c == '$' || c == '%'; }

// The distinct words so far, in a hash table. Their spellings follow each other in `text`.
struct Lexicon {
    struct Slot { uint32_t hash; int32_t number; int64_t start; } *slots;  // number is 0 if free
    int64_t n_slots, n_words, length;
    uint8_t *text;
};

static int grow(struct Lexicon *lexicon) {
    int64_t n_slots = lexicon->n_slots ? 4 * lexicon->n_slots : 4096;
    struct Slot *slots = calloc(n_slots, sizeof *slots);
    if (!slots) return 0;
    for (int64_t old = 0; old < lexicon->n_slots; old++) {
        if (!lexicon->slots[old].number) continue;
        int64_t at = lexicon->slots[old].hash & (n_slots - 1);
        while (slots[at].number) at = (at + 1) & (n_slots - 1);
        slots[at] = lexicon->slots[old];
    }
    free(lexicon->slots);
    lexicon->slots = slots;
    lexicon->n_slots = n_slots;
    return 1;
}

// Return the word's number. A new word is added to the lexicon, and gets the next number.
static int32_t number_of(struct Lexicon *lexicon, const uint8_t *word, int64_t length) {
    uint32_t hash = 2166136261u;  // FNV-1a
    for (int64_t i = 0; i < length; i++) hash = (hash ^ word[i]) * 16777619u;
    hash ^= hash >> 15;
    int64_t at = hash & (lexicon->n_slots - 1);
    for (; lexicon->slots[at].number; at = (at + 1) & (lexicon->n_slots - 1)) {
        if (lexicon->slots[at].hash != hash) continue;
        const uint8_t *known = lexicon->text + lexicon->slots[at].start;
        int64_t same = 0;
        while (same < length && known[same] == word[same]) same++;
        if (same == length && known[length] == ' ') return lexicon->slots[at].number - 1;
    }
    lexicon->slots[at] = (struct Slot){hash, ++lexicon->n_words, lexicon->length};
    memcpy(lexicon->text + lexicon->length, word, length);
    lexicon->length += length;
    lexicon->text[lexicon->length++] = ' ';
    return lexicon->n_words - 1;
}

// Number the words of lower-case UTF-8 texts, in order of first use. Text i ends at text_ends[i].
// `spellings` gets each new word and a space after it; their total length is returned.
int64_t number_words(const uint8_t *text, const int64_t *text_ends, int64_t n_texts, int32_t *ids,
                     int64_t *offsets, uint8_t *spellings) {
    struct Lexicon lexicon = {.text = spellings};
    int64_t at = 0, n_ids = 0;
    offsets[0] = 0;
    for (int64_t i = 0; i < n_texts; i++) {
        while (at < text_ends[i]) {
            int64_t start = at++;
            if (is_in_word(text[start])) {
                while (at < text_ends[i] && is_in_word(text[at])) at++;
            } else if (!is_mark(text[start])) {
                continue;
            }
            if (2 * lexicon.n_words >= lexicon.n_slots && !grow(&lexicon)) {
                free(lexicon.slots);
                return NO_MEMORY;
            }
            ids[n_ids++] = number_of(&lexicon, text + start, at - start);
        }
        offsets[i + 1] = n_ids;
    }
    free(lexicon.slots);
    return lexicon.length;
}

// Count how often each column occurs in each row's list, and return the number of entries written.
// Row i's list is columns[starts[i]] up to columns[ends[i]]. Negative columns are left out.
// The result is a sparse matrix, in which each row's entries are in order of first use.
int64_t count_columns(const int32_t *columns, const int64_t *starts, const int64_t *ends,
                      int64_t n_rows, int64_t width, int64_t *indptr, int32_t *indices,
                      float *data) {
    int64_t *entry_of = calloc(width + 1, sizeof *entry_of);  // 1 + each column's latest entry
    if (!entry_of) return NO_MEMORY;
    int64_t n_entries = indptr[0] = 0;
    for (int64_t row = 0; row < n_rows; row++) {
        for (int64_t at = starts[row]; at < ends[row]; at++) {
            int32_t column = columns[at];
            if (column < 0) continue;
            if (entry_of[column] > indptr[row]) {
                data[entry_of[column] - 1] += 1;
            } else {
                indices[n_entries] = column;
                data[n_entries] = 1;
                entry_of[column] = ++n_entries;
            }
        }
        indptr[row + 1] = n_entries;
    }
    free(entry_of);
    return n_entries;
}

// Replace each word's number by the position among `pairs` of the pair that ends with it, or -1.
// The pairs that begin with word w start at first_pair[w]; a text's start counts as word n_words.
int64_t find_pairs(const int64_t *offsets, int64_t n_texts, const int64_t *pairs,
                   const int64_t *first_pair, int64_t n_words, int32_t *numbers) {
    for (int64_t i = 0; i < n_texts; i++) {
        int32_t before = n_words, word;
        for (int64_t at = offsets[i]; at < offsets[i + 1]; at++, before = word) {
            word = numbers[at];
            numbers[at] = -1;
            if (before < 0 || word < 0) continue;
            int64_t low = first_pair[before], size = first_pair[before + 1] - low;
            for (; size > 1; size -= size / 2) {  // a binary search on the second word
                low += (int32_t)pairs[low + size / 2] <= word ? size / 2 : 0;
            }
            if (size && (int32_t)pairs[low] == word) numbers[at] = low;
        }
    }
    return 0;
}

// Hash a key by the mixing steps of SplitMix64.
static uint32_t scrambled(uint64_t key) {
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9u;
    return ((key ^ (key >> 27)) * 0x94D049BB133111EBu) >> 32;
}

// Write each text's MinHash signature: for each multiplier, the least hash of its words and pairs.
int64_t least_hashes(const int32_t *ids, const int64_t *starts, const int64_t *ends,
                     int64_t n_texts, const uint32_t *multipliers, int64_t n_hashes,
                     uint32_t *hashes) {
    for (int64_t i = 0; i < n_texts; i++) {
        uint32_t *restrict least = hashes + i * n_hashes;
        for (int64_t h = 0; h < n_hashes; h++) least[h] = UINT32_MAX;
        uint64_t before = UINT32_MAX;
        for (int64_t at = starts[i]; at < ends[i]; before = ids[at++] + 1) {
            uint32_t word = scrambled(ids[at] + 1), pair = scrambled(before << 32 | ids[at]);
            for (int64_t h = 0; h < n_hashes; h++) {
                uint32_t one = word * multipliers[h], other = pair * multipliers[h];
                one = one < other ? one : other;
                least[h] = one < least[h] ? one : least[h];
            }
        }
    }
    return 0;
}

// A hash table of the words and word pairs ("shingles") of two texts. A shingle's `owners` has one
// bit for each of the two texts, which is set if that text has the shingle.
typedef struct {
    uint64_t *keys;
    uint8_t *owners;  // 0 in a free slot
    uint64_t size;    // a power of two
} Shingles;

static void add_shingle(Shingles *table, uint64_t key, uint8_t owner) {
    uint64_t slot = scrambled(key) & (table->size - 1);
    while (table->owners[slot] && table->keys[slot] != key) slot = (slot + 1) & (table->size - 1);
    table->keys[slot] = key;
    table->owners[slot] |= owner;
}

static void add_shingles(Shingles *table, const int32_t *ids, int64_t length, uint8_t owner) {
    uint64_t before = UINT32_MAX;
    for (int64_t at = 0; at < length; before = ids[at++] + 1) {
        add_shingle(table, ids[at], owner);
        add_shingle(table, before << 32 | ids[at], owner);
    }
}

// Each word adds two keys, and the table stays at least half empty.
static uint64_t slots_for(int64_t n_words) {
    uint64_t size = 1;
    while (size < 4 * (uint64_t)n_words) size *= 2;
    return size;
}

// For texts 2i and 2i + 1, count the distinct shingles that both have, and those that either has.
int64_t compare_shingles(const int32_t *ids, const int64_t *starts, const int64_t *lengths,
                         int64_t n_pairs, int64_t most_words, int32_t *both, int32_t *either) {
    uint64_t most_slots = slots_for(2 * most_words);
    Shingles table = {malloc(most_slots * sizeof(uint64_t)), malloc(most_slots), 0};
    int has_memory = table.keys && table.owners;
    for (int64_t i = 0; has_memory && i < n_pairs; i++) {
        table.size = slots_for(lengths[2 * i] + lengths[2 * i + 1]);
        memset(table.owners, 0, table.size);
        add_shingles(&table, ids + starts[2 * i], lengths[2 * i], 1);
        add_shingles(&table, ids + starts[2 * i + 1], lengths[2 * i + 1], 2);
        both[i] = either[i] = 0;
        for (uint64_t slot = 0; slot < table.size; slot++) {
            both[i] += table.owners[slot] == (1 | 2);
            either[i] += table.owners[slot] != 0;
        }
    }
    free(table.keys);
    free(table.owners);
    return has_memory ? 0 : NO_MEMORY;
}
