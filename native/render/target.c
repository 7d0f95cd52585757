#include "native/render/target.h"

static GLuint bind_new_framebuffer(void) {
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return framebuffer;
}

static void check(mote_gpu *gpu, const mote_render_target *target) {
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        mote_gpu_fail(gpu, "the OpenGL driver has no room for a picture of %dx%d", target->width, target->height);
}

static void clear_color(GLenum format) {
    if (format == GL_RGBA32UI)
        glClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){0});
    else
        glClear(GL_COLOR_BUFFER_BIT);
}

void mote_render_target_resize(mote_gpu *gpu, mote_render_target *target, GLenum format, GLsizei width,
                               GLsizei height) {
    if (target->width == width && target->height == height)
        return;
    mote_render_target_free(target);
    GLint filter = format == GL_RGBA32UI ? GL_NEAREST : GL_LINEAR;
    *target =
        (mote_render_target){bind_new_framebuffer(), mote_texture_create(format, width, height, filter), width, height};
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture, 0);
    check(gpu, target);
    clear_color(format);
}

void mote_render_target_bind(const mote_render_target *target) {
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
}

void mote_render_target_free(mote_render_target *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
    *target = (mote_render_target){0};
}

void mote_depth_target_resize(mote_gpu *gpu, mote_depth_target *target, GLenum format, GLsizei width, GLsizei height,
                              GLsizei samples) {
    if (target->color.width == width && target->color.height == height && target->samples == samples)
        return;
    mote_depth_target_free(target);
    mote_render_target_resize(gpu, &target->color, format, width, height);
    target->depth = mote_texture_create(GL_DEPTH_COMPONENT24, width, height, GL_NEAREST);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, target->depth, 0);
    check(gpu, &target->color);
    target->samples = samples;
    target->format = format;
    if (!samples)
        return;
    target->multisampled = bind_new_framebuffer();
    glGenRenderbuffers(2, target->renderbuffers);
    for (int deep = 0; deep < 2; deep++) {
        glBindRenderbuffer(GL_RENDERBUFFER, target->renderbuffers[deep]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, deep ? GL_DEPTH_COMPONENT24 : format, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, deep ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  target->renderbuffers[deep]);
    }
    check(gpu, &target->color);
}

void mote_depth_target_begin(const mote_depth_target *target) {
    mote_render_target_bind(&target->color);
    if (target->samples)
        glBindFramebuffer(GL_FRAMEBUFFER, target->multisampled);
    clear_color(target->format);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
}

void mote_depth_target_end(const mote_depth_target *target) {
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    if (!target->samples)
        return;
    GLsizei width = target->color.width, height = target->color.height;
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target->color.framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
}

void mote_depth_target_free(mote_depth_target *target) {
    mote_render_target_free(&target->color);
    glDeleteTextures(1, &target->depth);
    glDeleteFramebuffers(1, &target->multisampled);
    glDeleteRenderbuffers(2, target->renderbuffers);
    *target = (mote_depth_target){0};
}
