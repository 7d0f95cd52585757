/* Draws a Mote scene in the terminal for five seconds, and sets off a firework in it.
 *
 *   cc terminal.c $(pkg-config --cflags --libs mote) -o terminal
 *   ./terminal http://127.0.0.1:7420/s/village      or a preset, a scene file or a recording */
#include <mote.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { COLUMNS = 80, ROWS = 24, COLUMNS_A_METER = 4, ROWS_A_METER = 2, FRAMES_A_SECOND = 30 };

static void draw(const mote_moment *moment) {
    static const mote_particle *cells[ROWS][COLUMNS];
    memset(cells, 0, sizeof cells);
    for (uint32_t i = 0; i < moment->layer_count; i++) {
        const mote_layer *layer = moment->layers[i];
        for (const mote_particle *p = layer->particles; p < layer->particles + layer->count; p++) {
            float column = COLUMNS / 2.0f + (p->position[0] + p->velocity[0] * moment->ahead) * COLUMNS_A_METER;
            float row = ROWS - 1 - (p->position[1] + p->velocity[1] * moment->ahead) * ROWS_A_METER;
            if (column >= 0 && column < COLUMNS && row >= 0 && row < ROWS && p->color[3] > 32)
                cells[(int)row][(int)column] = p;
        }
    }
    printf("\033[H");
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const mote_particle *p = cells[row][column];
            if (p)
                printf("\033[38;2;%d;%d;%dm*", p->color[0], p->color[1], p->color[2]);
            else
                putchar(' ');
        }
        printf("\033[0m\n");
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s LINK_OR_SCENE [SECONDS]\n", argv[0]);
        return 2;
    }
    mote_source *source = mote_source_open(argv[1], &(mote_source_options){.size = sizeof(mote_source_options)});
    if (!source)
        return 1;
    mote_source_request(source, "POST", "/effects?preset=fireworks", NULL);

    const mote_source_status *status = mote_source_read_status(source);
    double frames_left = (argc > 2 ? strtod(argv[2], NULL) : 5) * FRAMES_A_SECOND;
    printf("\033[2J");
    while (frames_left > 0 && status->state != MOTE_SOURCE_FAILED && status->state != MOTE_SOURCE_ENDED) {
        const mote_moment *moment = mote_source_update(source);
        if (moment->changed)
            draw(moment);
        for (const mote_source_event *event; (event = mote_source_next_event(source));)
            if (event->status >= 400)
                fprintf(stderr, "no firework: %s\n", event->json);
        status = mote_source_read_status(source);
        frames_left -= status->state != MOTE_SOURCE_OPENING;
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / FRAMES_A_SECOND}, NULL);
    }

    bool failed = status->state == MOTE_SOURCE_FAILED;
    if (failed)
        fprintf(stderr, "%s\n", status->error);
    else
        printf("%s: %u particles, %d hashes checked, %d wrong\n", status->mode, status->particles,
               (int)status->hash_checks, (int)status->hash_mismatches);
    mote_source_close(source);
    return failed;
}
