#include "protocol/wire/snapshot/huffman.h"

#include "protocol/wire/snapshot/bits.h"

#define LONGEST 10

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

uint32_t mote_huffman_plan(mote_huffman *code, const uint32_t *numbers, uint32_t count) {
    uint32_t uses[MOTE_TOKENS] = {0}, weight[2 * MOTE_TOKENS], leaves = 0;
    uint8_t tokens[MOTE_TOKENS];
    for (uint32_t i = 0; i < count; i++)
        uses[token_of(numbers[i])]++;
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
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = numbers[i], extra = extra_bits_of(number), token = token_of(number);
        uint32_t length = code->length[token];
        mote_bits_put(&writer, words[token] | (uint64_t)mote_low_bits(number, extra) << length, length + extra);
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
    uint8_t length, extra, top;
    uint8_t total; /* 0 where no code word matches */
} meaning;

bool mote_huffman_get(mote_reader *in, uint32_t *numbers, uint32_t count) {
    mote_huffman code = {0};
    uint16_t words[MOTE_TOKENS] = {0};
    if (!get_lengths(in, &code) || !assign_words(&code, words))
        return mote_reject(in);
    meaning table[1 << LONGEST] = {0};
    for (uint32_t token = code.first; token < code.end; token++) {
        uint8_t length = code.length[token], extra = (uint8_t)extra_bits_after(token);
        for (uint32_t i = words[token]; length && i < MOTE_COUNT_OF(table); i += 1u << length)
            table[i] = (meaning){length, extra, (uint8_t)(token - 4 * extra), (uint8_t)(length + extra)};
    }
    const uint8_t *bytes = in->at;
    size_t size = mote_remaining(in);
    uint32_t position = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = mote_bits_peek(bytes, size, position);
        meaning found = table[mote_low_bits(bits, LONGEST)];
        if (!found.total)
            return mote_reject(in);
        numbers[i] = (uint32_t)found.top << found.extra | mote_low_bits(bits >> found.length, found.extra);
        position += found.total;
    }
    return mote_get_bytes(in, (position + 7) / 8) != NULL;
}
