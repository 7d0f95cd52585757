#include "native/render/noise.h"

#include <math.h>

enum { SIZE = 256, TEXELS = SIZE * SIZE, MOST_CELLS = 79, OCTAVES = 4 };

typedef struct {
    float sum[TEXELS], heights[TEXELS];
    mote_vec2 slopes[MOST_CELLS * MOST_CELLS];
    uint8_t texels[TEXELS * 4];
} workbench;

double mote_unit_hash(uint32_t key) {
    uint32_t x = (key ^ key >> 16) * 0x45d9f3bu;
    x = (x ^ x >> 16) * 0x45d9f3bu;
    return (x ^ x >> 16) / 0x1p32;
}

uint32_t mote_seed_of(const char *name) {
    uint32_t seed = 0;
    for (; *name; name++)
        seed = seed * 31 + (uint8_t)*name;
    return seed;
}

static void add_gradients(workbench *bench, int cells, uint32_t seed, float weight) {
    for (int i = 0; i < cells * cells; i++) {
        double angle = mote_unit_hash(seed + i) * 2 * M_PI;
        bench->slopes[i] = (mote_vec2){cos(angle), sin(angle)};
    }
    for (int i = 0; i < TEXELS; i++) {
        int x = i % SIZE * cells, y = i / SIZE * cells;
        float dx = (float)(x % SIZE) / SIZE, dy = (float)(y % SIZE) / SIZE;
        float u = dx * dx * (3 - 2 * dx), v = dy * dy * (3 - 2 * dy), value = 0;
        for (int corner = 0; corner < 4; corner++) {
            int right = corner & 1, up = corner >> 1;
            mote_vec2 slope = bench->slopes[(y / SIZE + up) % cells * cells + (x / SIZE + right) % cells];
            value += (slope.x * (dx - right) + slope.y * (dy - up)) * (right ? u : 1 - u) * (up ? v : 1 - v);
        }
        bench->sum[i] += weight * value;
    }
}

/* Rounded heaps: the highest of the domes round scattered points. */
static void add_billows(workbench *bench, int cells, uint32_t seed, float weight) {
    for (int i = 0; i < TEXELS; i++)
        bench->heights[i] = -1;
    double cell = (double)SIZE / cells;
    for (int i = 0; i < cells * cells; i++) {
        int column = i % cells, row = i / cells;
        double center_x = (column + mote_unit_hash(seed + i * 3)) * cell;
        double center_y = (row + mote_unit_hash(seed + i * 3 + 1)) * cell;
        double top = mote_unit_hash(seed + i * 3 + 2) * 0.2;
        for (int y = (int)ceil(center_y - cell); y < center_y + cell; y++) {
            for (int x = (int)ceil(center_x - cell); x < center_x + cell; x++) {
                float *height = &bench->heights[(y + SIZE) % SIZE * SIZE + (x + SIZE) % SIZE];
                double dx = (x - center_x) / cell, dy = (y - center_y) / cell;
                *height = mote_max(*height, top - 1.2 * (dx * dx + dy * dy));
            }
        }
    }
    for (int i = 0; i < TEXELS; i++)
        bench->sum[i] += weight * bench->heights[i];
}

static const struct {
    int cells[OCTAVES];
    float falloff;
    void (*add)(workbench *bench, int cells, uint32_t seed, float weight);
} channels[] = {
    {{7, 15, 31, 59}, 0.42f, add_billows},
    {{4, 9, 17, 35}, 0.45f, add_gradients},
    {{5, 10, 21}, 0.45f, add_gradients},
    {{16, 37, MOST_CELLS}, 0.8f, add_gradients},
};

/* Each channel has a mean of 0.5 and a standard deviation of 0.17. */
static void fill_channel(workbench *bench, int channel) {
    mote_zero(bench->sum, sizeof bench->sum);
    for (int octave = 0; octave < OCTAVES && channels[channel].cells[octave]; octave++)
        channels[channel].add(bench, channels[channel].cells[octave], (channel * 8 + octave + 1) * 65537,
                              powf(channels[channel].falloff, octave));
    double mean = 0, variance = 0;
    for (int i = 0; i < TEXELS; i++)
        mean += bench->sum[i] / (double)TEXELS;
    for (int i = 0; i < TEXELS; i++)
        variance += (bench->sum[i] - mean) * (bench->sum[i] - mean) / TEXELS;
    double scale = 0.17 / sqrt(variance);
    for (int i = 0; i < TEXELS; i++)
        bench->texels[i * 4 + channel] = (uint8_t)lrintf(255 * mote_clamp(0.5 + scale * (bench->sum[i] - mean), 0, 1));
}

GLuint mote_noise_create(mote_gpu *gpu) {
    workbench *bench = mote_allocate(sizeof *bench);
    if (!bench)
        return mote_gpu_fail(gpu, "out of memory");
    for (int channel = 0; channel < 4; channel++)
        fill_channel(bench, channel);
    GLuint texture = mote_texture_of(bench->texels, SIZE, SIZE, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
    mote_release(bench);
    return texture;
}
