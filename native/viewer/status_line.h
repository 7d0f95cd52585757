/* A line of text along the bottom of the window. */
#ifndef MOTE_STATUS_LINE_H
#define MOTE_STATUS_LINE_H

#include "native/render/target.h"

#define MOTE_STATUS_SIZE 256

/* Zeroed, it is ready. */
typedef struct {
    mote_render_target strip;
    char text[MOTE_STATUS_SIZE];
} mote_status_line;

/* Draws over the window, which is `width` pixels wide. What is not ASCII shows as a question mark. */
void mote_status_line_draw(mote_status_line *line, const char *text, int width);
void mote_status_line_free(mote_status_line *line);

#endif
