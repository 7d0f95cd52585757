/* Pictures to draw into. Zeroed, each is empty; resizing to the same size costs nothing. */
#ifndef MOTE_TARGET_H
#define MOTE_TARGET_H

#include "native/render/gpu.h"

/* Holds linear light, premultiplied. */
#define MOTE_LIGHT_FORMAT GL_RGBA16F

typedef struct {
    GLuint framebuffer, texture;
    GLsizei width, height;
} mote_render_target;

void mote_render_target_resize(mote_gpu *gpu, mote_render_target *target, GLenum format, GLsizei width, GLsizei height);
void mote_render_target_bind(const mote_render_target *target);
void mote_render_target_free(mote_render_target *target);

/* A target with depth, which shaders can read. */
typedef struct {
    mote_render_target color;
    GLuint depth;
    GLsizei samples;
    GLenum format;
    GLuint multisampled, renderbuffers[2];
} mote_depth_target;

void mote_depth_target_resize(mote_gpu *gpu, mote_depth_target *target, GLenum format, GLsizei width, GLsizei height,
                              GLsizei samples);
/* Clears it, and tests depth and culls back faces until the end, which resolves its samples. */
void mote_depth_target_begin(const mote_depth_target *target);
void mote_depth_target_end(const mote_depth_target *target);
void mote_depth_target_free(mote_depth_target *target);

#endif
