#include "native/viewer/status_line.h"

#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_easy_font.h>
#pragma GCC diagnostic pop

enum { COLUMNS = 1280, ROWS = 15, MARGIN = 4, NARROWEST = 560 };

/* As stb_easy_font writes a stroke: clockwise from the top left. */
typedef struct {
    struct {
        float x, y, z;
        uint8_t color[4];
    } corners[4];
} stroke;

static void letter(mote_status_line *line) {
    static const uint8_t paper[] = {16, 18, 26, 255}, ink[] = {214, 220, 232, 255};
    static stroke strokes[MOTE_STATUS_SIZE * 12];
    static uint8_t texels[ROWS][COLUMNS][4];
    char plain[MOTE_STATUS_SIZE];
    size_t length = 0;
    for (const uint8_t *at = (const uint8_t *)line->text; *at; at++)
        if ((*at & 0xc0) != 0x80)
            plain[length++] = *at >= ' ' && *at <= '~' ? (char)*at : '?';
    plain[length] = '\0';
    for (int i = 0; i < ROWS * COLUMNS; i++)
        memcpy(texels[i / COLUMNS][i % COLUMNS], paper, sizeof paper);
    int count = stb_easy_font_print(MARGIN, MARGIN, plain, NULL, strokes, sizeof strokes);
    for (const stroke *each = strokes; each < strokes + count; each++)
        for (int y = (int)each->corners[0].y; y < (int)each->corners[2].y && y < ROWS; y++)
            for (int x = (int)each->corners[0].x; x < (int)each->corners[2].x && x < COLUMNS; x++)
                memcpy(texels[ROWS - 1 - y][x], ink, sizeof ink);
    glBindTexture(GL_TEXTURE_2D, line->strip.texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, COLUMNS, ROWS, GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

void mote_status_line_draw(mote_status_line *line, const char *text, int width) {
    if (!line->strip.texture || strncmp(line->text, text, sizeof line->text - 1) != 0) {
        mote_render_target_resize(&(mote_gpu){0}, &line->strip, GL_RGBA8, COLUMNS, ROWS);
        snprintf(line->text, sizeof line->text, "%s", text);
        letter(line);
    }
    int zoom = width < NARROWEST ? 1 : width / NARROWEST, columns = (width + zoom - 1) / zoom;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, line->strip.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, columns, ROWS, 0, 0, columns * zoom, ROWS * zoom, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void mote_status_line_free(mote_status_line *line) {
    mote_render_target_free(&line->strip);
}
