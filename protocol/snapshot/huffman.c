#include "protocol/snapshot/huffman.h"

#include "protocol/snapshot/bits.h"

#define LONGEST 10
/* Most numbers are below this, and are looked up instead of worked out. */
#define SMALL 64

/* A token is a number's top three bits and its magnitude; the bits below them follow as they are. */
static uint32_t extra_bits_of(uint32_t number) {
    return mote_bit_width(number | 4) - 3;
}

static uint32_t token_of(uint32_t number) {
    uint32_t extra = extra_bits_of(number);
    return 4 * extra + (number >> extra);
}

static uint32_t extra_bits_after(uint32_t token) {
    return token < 8 ? 0 : token / 4 - 1;
}

#define LAST_TOKEN (4 * 29 + 7)

/* Huffman's algorithm on two queues. `tokens` are sorted by rising weight. Returns the longest length. */
static uint32_t assign_lengths(mote_huffman *code, const uint8_t *tokens, uint32_t *weight, uint32_t leaves) {
    uint8_t parent[2 * MOTE_TOKENS], depth[2 * MOTE_TOKENS];
    uint32_t leaf = 0, branch = leaves, root = 2 * leaves - 2;
    for (uint32_t node = leaves; node <= root; node++) {
        weight[node] = 0;
        for (int child = 0; child < 2; child++) {
            uint32_t lightest = leaf < leaves && (branch == node || weight[leaf] <= weight[branch]) ? leaf++ : branch++;
            weight[node] += weight[lightest];
            parent[lightest] = (uint8_t)node;
        }
    }
    depth[root] = leaves == 1;
    for (uint32_t node = root; node-- > 0;)
        depth[node] = depth[parent[node]] + 1;
    for (uint32_t i = 0; i < leaves; i++)
        code->length[tokens[i]] = depth[i];
    return depth[0];
}

static void count_tokens(const uint32_t *numbers, uint32_t count, uint32_t *uses) {
    uint32_t small_uses[SMALL] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (numbers[i] < SMALL)
            small_uses[numbers[i]]++;
        else
            uses[token_of(numbers[i])]++;
    }
    for (uint32_t number = 0; number < SMALL; number++)
        uses[token_of(number)] += small_uses[number];
}

uint32_t mote_huffman_plan(mote_huffman *code, const uint32_t *numbers, uint32_t count) {
    uint32_t uses[MOTE_TOKENS] = {0}, weight[2 * MOTE_TOKENS], leaves = 0;
    uint8_t tokens[MOTE_TOKENS];
    count_tokens(numbers, count, uses);
    *code = (mote_huffman){0};
    for (uint32_t token = 0; token < MOTE_TOKENS; token++) {
        if (!uses[token])
            continue;
        code->first = leaves ? code->first : token;
        code->end = token + 1;
        uint32_t at = leaves++;
        for (; at > 0 && uses[tokens[at - 1]] > uses[token]; at--)
            tokens[at] = tokens[at - 1];
        tokens[at] = (uint8_t)token;
    }
    if (!leaves)
        return UINT32_MAX;
    /* Rare tokens count as commoner until the tree is shallow enough. */
    for (uint32_t least = 1 + (count >> LONGEST);; least *= 2) {
        for (uint32_t i = 0; i < leaves; i++)
            weight[i] = uses[tokens[i]] > least ? uses[tokens[i]] : least;
        if (assign_lengths(code, tokens, weight, leaves) <= LONGEST)
            break;
    }
    for (uint32_t token = code->first; token < code->end; token++)
        code->bits += uses[token] * (code->length[token] + extra_bits_after(token));
    return 2 + (code->end - code->first + 1) / 2 + (code->bits + 7) / 8;
}

static uint32_t reversed(uint32_t word, uint32_t length) {
    uint32_t result = 0;
    for (uint32_t bit = 0; bit < length; bit++)
        result |= (word >> bit & 1) << (length - 1 - bit);
    return result;
}

/* The canonical code words, as they lie in the stream. False when the lengths leave no room for them all. */
static bool assign_words(const mote_huffman *code, uint16_t *words) {
    uint32_t next[LONGEST + 2] = {0};
    for (uint32_t token = code->first; token < code->end; token++)
        if (code->length[token])
            next[code->length[token] + 1]++;
    for (uint32_t length = 2; length <= LONGEST + 1; length++)
        next[length] = (next[length] + next[length - 1]) * 2;
    if (next[LONGEST + 1] > 2u << LONGEST)
        return false;
    for (uint32_t token = code->first; token < code->end; token++)
        words[token] = (uint16_t)reversed(next[code->length[token]]++, code->length[token]);
    return true;
}

typedef struct {
    uint64_t bits;
    uint32_t width;
} spelling;

static inline spelling spell(const mote_huffman *code, const uint16_t *words, uint32_t number) {
    uint32_t extra = extra_bits_of(number), token = token_of(number), length = code->length[token];
    return (spelling){words[token] | (uint64_t)mote_low_bits(number, extra) << length, length + extra};
}

void mote_huffman_put(mote_buffer *out, const mote_huffman *code, const uint32_t *numbers, uint32_t count) {
    uint16_t words[MOTE_TOKENS] = {0};
    assign_words(code, words);
    mote_put_u8(out, (uint8_t)code->first);
    mote_put_u8(out, (uint8_t)code->end);
    for (uint32_t token = code->first; token < code->end; token += 2)
        mote_put_u8(out, (uint8_t)(code->length[token] | code->length[token + 1] << 4));
    mote_bit_writer writer = mote_bits_begin(out, code->bits);
    if (!writer.at)
        return;
    spelling small[SMALL];
    for (uint32_t number = 0; number < SMALL; number++)
        small[number] = spell(code, words, number);
    for (uint32_t i = 0; i < count;) {
        const uint32_t *next = numbers + i;
        if (i + 4 <= count && (next[0] | next[1] | next[2] | next[3]) < SMALL) {
            spelling a = small[next[0]], b = small[next[1]], c = small[next[2]], d = small[next[3]];
            uint64_t bits = a.bits | (b.bits | (c.bits | d.bits << c.width) << b.width) << a.width;
            mote_bits_put(&writer, bits, a.width + b.width + c.width + d.width);
            i += 4;
            continue;
        }
        for (uint32_t end = i + 4 < count ? i + 4 : count; i < end; i++) {
            spelling one = spell(code, words, numbers[i]);
            mote_bits_put(&writer, one.bits, one.width);
        }
    }
}

static bool get_lengths(mote_reader *in, mote_huffman *code) {
    code->first = mote_get_u8(in);
    code->end = mote_get_u8(in);
    if (code->first >= code->end || code->end > LAST_TOKEN + 1)
        return false;
    for (uint32_t token = code->first; token < code->end; token += 2) {
        uint8_t pair = mote_get_u8(in);
        code->length[token] = pair & 15;
        code->length[token + 1] = pair >> 4;
        if (code->length[token] > LONGEST || code->length[token + 1] > LONGEST)
            return false;
    }
    return !in->failed;
}

typedef struct {
    uint32_t base, extra_mask;
    uint8_t length;
} meaning;

bool mote_huffman_get(mote_reader *in, uint32_t *numbers, uint32_t count) {
    mote_huffman code = {0};
    uint16_t words[MOTE_TOKENS] = {0};
    if (!get_lengths(in, &code) || !assign_words(&code, words))
        return mote_reject(in);
    /* By the next LONGEST bits: the token, and its width with the extra bits, which is 0 where no word matches. */
    uint8_t tokens[1 << LONGEST] = {0}, widths[1 << LONGEST] = {0};
    meaning meanings[MOTE_TOKENS] = {0};
    uint32_t widest = 1;
    for (uint32_t token = code.first; token < code.end; token++) {
        uint8_t length = code.length[token], extra = (uint8_t)extra_bits_after(token), width = length + extra;
        meanings[token] = (meaning){(token - 4U * extra) << extra, (1U << extra) - 1, length};
        widest = length && width > widest ? width : widest;
        for (uint32_t i = words[token]; length && i < sizeof tokens; i += 1U << length) {
            tokens[i] = (uint8_t)token;
            widths[i] = width;
        }
    }
    const uint8_t *bytes = in->at;
    size_t size = mote_remaining(in);
    uint32_t position = 0, at_once = MOTE_BITS_PEEKED / widest;
    for (uint32_t i = 0; i < count;) {
        uint64_t bits = mote_bits_peek(bytes, size, position);
        for (uint32_t end = i + at_once < count ? i + at_once : count; i < end; i++) {
            uint32_t next = mote_low_bits(bits, LONGEST), width = widths[next];
            if (!width)
                return mote_reject(in);
            const meaning *found = &meanings[tokens[next]];
            numbers[i] = found->base | ((uint32_t)(bits >> found->length) & found->extra_mask);
            bits >>= width;
            position += width;
        }
    }
    return mote_get_bytes(in, (position + 7) / 8) != NULL;
}
